"""A BlueZ with one thing wrong, on the bus that DBUS_SYSTEM_BUS_ADDRESS names. Usage: broken_bluez.py FAULT ADDRESS"""

import asyncio
import sys

from dbus_fast import BusType, DBusError, PropertyAccess
from dbus_fast.aio import MessageBus
from dbus_fast.service import ServiceInterface, dbus_property, method

FAULT, ADDRESS = sys.argv[1:]


class Adapter(ServiceInterface):
    @dbus_property()
    def Powered(self) -> "b":
        return FAULT != "blocked"

    @Powered.setter
    def Powered(self, _: "b"):
        raise DBusError("org.bluez.Error.Blocked", "Blocked through rfkill")

    @method()
    def SetDiscoveryFilter(self, _: "a{sv}"):
        pass

    @method()
    def StartDiscovery(self):
        pass

    @method()
    def StopDiscovery(self):
        pass


class HeldTrainer(ServiceInterface):
    """Connected, so it has no signal strength."""

    @dbus_property(PropertyAccess.READ)
    def Connected(self) -> "b":
        return True

    @dbus_property(PropertyAccess.READ)
    def UUIDs(self) -> "as":
        return ["00001826-0000-1000-8000-00805f9b34fb"]


def absent_properties(message):
    """BlueZ answers InvalidArgs for a property that has no value."""
    if message.member == "Get" and message.body[1] in ("RSSI", "Name", "ServiceData"):
        raise DBusError("org.freedesktop.DBus.Error.InvalidArgs", "No such property")


async def main():
    bus = await MessageBus(bus_type=BusType.SYSTEM).connect()
    bus.add_message_handler(absent_properties)
    if FAULT != "no-adapter":
        bus.export("/org/bluez/hci0", Adapter("org.bluez.Adapter1"))
        bus.export("/org/bluez/hci0/dev_" + ADDRESS.replace(":", "_"), HeldTrainer("org.bluez.Device1"))
    if FAULT != "no-service":
        await bus.request_name("org.bluez")
    print("ready", flush=True)
    await bus.wait_for_disconnect()


asyncio.run(main())

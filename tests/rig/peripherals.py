"""Equipment on Bumble's GATT stack, written from the Bluetooth SIG's services. It shares no code with Spotter."""

import asyncio
import struct

from bumble import att, hci
from bumble.core import UUID
from bumble.device import Device
from bumble.gatt import Characteristic, CharacteristicValue, Service
from bumble.host import Host
from bumble.transport.common import AsyncPipeSink

from air import Chip

Can = Characteristic.Properties
TICK = 0.5


def characteristic(uuid, properties, value=b""):
    permissions = Characteristic.WRITEABLE if properties & Can.WRITE else Characteristic.READABLE
    return Characteristic(UUID.from_16_bits(uuid), properties, permissions, value)


def service(uuid, *characteristics):
    return Service(UUID.from_16_bits(uuid), list(characteristics))


def field(kind, data):
    return bytes([len(data) + 1, kind]) + data


class Peripheral:
    """A subclass gives `role`, `service_uuid`, `data_uuid`, `services()` and `measure()`."""

    service_data = b""

    def __init__(self, air, tasks, address):
        self.address, self.name, self.tasks = address, f"Bumble {self.role}", tasks
        self.chip = Chip(self.name, air)
        host = Host(self.chip, AsyncPipeSink(self.chip))
        self.device = Device(name=self.name, address=hci.Address(address), host=host)
        self.data = characteristic(self.data_uuid, Can.NOTIFY)
        self.device.add_services(self.services())
        self.device.on("connection", self.on_connection)
        self.chores = []
        self.powered = False
        self.connections = 0
        # Until the next connection, it answers requests and sends nothing.
        self.mute = False

    async def install(self):
        await self.device.power_on()
        self.chores.append(self.tasks.create_task(self.live()))

    def remove(self):
        for chore in self.chores:
            chore.cancel()

    async def switch_on(self):
        self.powered = True
        await self.advertise()

    async def switch_off(self):
        self.powered = False
        await self.device.stop_advertising()
        self.chip.lose_links()

    async def advertise(self):
        if self.powered:
            uuid = struct.pack("<H", self.service_uuid)
            data = field(0x01, b"\x06") + field(0x03, uuid)
            await self.device.start_advertising(
                advertising_data=data + (field(0x16, uuid + self.service_data) if self.service_data else b""),
                scan_response_data=field(0x09, self.name.encode()),
                advertising_interval_min=150,
                advertising_interval_max=150,
            )

    def on_connection(self, connection):
        self.connections, self.mute = self.connections + 1, False
        connection.on("disconnection", lambda _reason: self.tasks.create_task(self.advertise()))

    async def live(self):
        while True:
            await asyncio.sleep(TICK)
            packet = self.measure()
            if not self.mute:
                await self.device.notify_subscribers(self.data, packet)


class Machine(Peripheral):
    """The Fitness Machine Service. A subclass gives `constants` and `obey()`."""

    service_uuid = 0x1826
    SUCCESS, NOT_SUPPORTED, INVALID, FAILED, NOT_PERMITTED = range(1, 6)

    def __init__(self, *arguments):
        self.control = characteristic(0x2AD9, Can.WRITE | Can.INDICATE, CharacteristicValue(write=self.on_write))
        self.received = []
        self.controller = None
        super().__init__(*arguments)

    def services(self):
        constants = (characteristic(uuid, Can.READ, value) for uuid, value in self.constants.items())
        return [service(0x1826, *constants, self.data, self.control, characteristic(0x2ADA, Can.NOTIFY))]

    async def writes(self):
        return list(self.received)

    def on_write(self, connection, request):
        self.received.append(request.hex())
        subscriptions = self.device.gatt_server.subscribers.get(connection, {})
        if not subscriptions.get(self.control.handle, b"\0")[0] & 0x02:
            raise att.ATT_Error(0xFD)
        if request == b"\x00":
            self.controller, result = connection, self.SUCCESS
        else:
            result = self.obey(request[0], request[1:]) if connection is self.controller else self.NOT_PERMITTED
        self.chores.append(self.tasks.create_task(self.respond(connection, bytes([0x80, request[0], result]))))

    async def respond(self, connection, response):
        # After the write's own response, which is sent when `on_write` returns.
        await asyncio.sleep(0.02)
        try:
            await self.device.indicate_subscriber(connection, self.control, response)
        except TimeoutError:
            pass  # The link went first.


class Treadmill(Machine):
    role, data_uuid, service_data = "treadmill", 0x2ACD, struct.pack("<BH", 1, 1 << 0)
    constants = {
        0x2ACC: struct.pack("<II", 1 << 2 | 1 << 3, 1 << 0 | 1 << 1),  # Distance and incline; speed and incline.
        0x2AD4: struct.pack("<HHH", 100, 2000, 10),
        0x2AD5: struct.pack("<hhH", 0, 150, 5),
    }
    # In 0.01 km/h, 0.1 % and metres. A belt runs on when its client goes.
    speed = target = incline = distance = 0

    async def switch_off(self):
        self.speed = self.target = 0
        await super().switch_off()

    def obey(self, opcode, parameter):
        match opcode, len(parameter):
            case 0x02, 2 if self.target:
                (self.target,) = struct.unpack("<H", parameter)
            case 0x02, 2:
                return self.FAILED
            case 0x03, 2:
                (self.incline,) = struct.unpack("<h", parameter)
            case 0x07, 0:
                self.target = self.target or 100
            case 0x08, 1:
                self.target = 0
            case _:
                return self.NOT_SUPPORTED
        return self.SUCCESS

    def measure(self):
        self.speed += max(-100, min(100, self.target - self.speed))
        self.distance += self.speed / 360 * TICK
        distance = int(self.distance).to_bytes(3, "little")
        return struct.pack("<HH3shh", 1 << 2 | 1 << 3, self.speed, distance, self.incline, 0x7FFF)


class Trainer(Machine):
    role, data_uuid, service_data = "trainer", 0x2AD2, struct.pack("<BH", 1, 1 << 5)
    constants = {
        0x2ACC: struct.pack("<II", 1 << 1 | 1 << 14, 1 << 3 | 1 << 13),  # Cadence and power; power and simulation.
        0x2AD8: struct.pack("<hhH", 0, 1500, 1),
    }
    CADENCE, UNLOADED = 90, 40
    # The rider never tires.
    watts = UNLOADED

    async def switch_off(self):
        self.watts = self.UNLOADED
        await super().switch_off()

    def obey(self, opcode, parameter):
        match opcode, len(parameter):
            case 0x05, 2:
                self.watts = max(self.UNLOADED, *struct.unpack("<h", parameter))
            case 0x11, 6:
                self.watts = self.UNLOADED
            case (0x07, 0) | (0x08, 1):
                pass
            case _:
                return self.NOT_SUPPORTED
        return self.SUCCESS

    def measure(self):
        return struct.pack("<HHHh", 1 << 2 | 1 << 6, 3000, self.CADENCE * 2, self.watts)


class Strap(Peripheral):
    role, service_uuid, data_uuid = "strap", 0x180D, 0x2A37
    BPM, BATTERY = 120, 77

    def services(self):
        battery = characteristic(0x2A19, Can.READ | Can.NOTIFY, bytes([self.BATTERY]))
        return [service(0x180D, self.data), service(0x180F, battery)]

    def measure(self):
        # In contact with skin, and with one RR interval in 1/1024 s.
        return struct.pack("<BBH", 0b10110, self.BPM, 1024 * 60 // self.BPM)


class PowerMeter(Peripheral):
    role, service_uuid, data_uuid = "power_meter", 0x1818, 0x2A63
    # More than the trainer says, so that a recording shows which of them it took.
    EXCESS = 7

    def __init__(self, trainer, *arguments):
        self.trainer, self.turns = trainer, 0.0
        super().__init__(*arguments)

    def services(self):
        features = characteristic(0x2A65, Can.READ, struct.pack("<I", 1 << 3))
        return [service(0x1818, self.data, features, characteristic(0x2A5D, Can.READ, b"\x0f"))]

    def measure(self):
        self.turns += Trainer.CADENCE / 60 * TICK
        turns = int(self.turns)
        turned_at = round(turns * 60 / Trainer.CADENCE * 1024)
        return struct.pack("<HhHH", 1 << 5, self.trainer.watts + self.EXCESS, turns % 65536, turned_at % 65536)

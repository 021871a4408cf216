"""Watches the system bus, to see that the agent connects and disconnects one device at a time."""

from guest import check, until

RULES = (
    "type=method_call,interface=org.bluez.Device1,path_namespace=/org/bluez/hci0",
    "type=method_call,member=RemoveDevice,path=/org/bluez/hci0",
    "type=method_return",
    "type=error",
)


async def watch(guest):
    await guest.start("bus", f"dbus-monitor --system --profile {' '.join(RULES)}")
    await until("the bus is watched", lambda: guest.run("cat /logs/bus"), lambda log: "NameLost" in log)


async def verify(guest):
    await guest.end("bus")
    # Only the calls and their own replies, as the port is slow.
    ours = '$1 == "mc" { open[$4 " " $3]; print } ($1 == "mr" || $1 == "err") && ($5 " " $6) in open'
    log = await guest.run(f"awk -F '\\t' '{ours}' /logs/bus >/logs/turns; rm /logs/bus; cat /logs/turns")
    unanswered, connects = {}, 0
    for line in log.splitlines():
        kind, _time, serial, sender, destination, *rest = line.split("\t")
        if kind != "mc":
            unanswered.pop((destination, rest[0]), None)
            continue
        path, _interface, member = rest
        # A disconnect is how an attempt to connect to the same device is abandoned.
        abandoned = (path, "Connect") if member == "Disconnect" else None
        others = [call for (caller, _), call in unanswered.items() if caller == sender and call != abandoned]
        check(not others, f"{member} of {path} overlaps {others}")
        unanswered[sender, serial] = (path, member)
        connects += member == "Connect"
    # Every scenario connects two devices twice at least, so fewer means a trace that proves nothing.
    check(connects >= 4, f"only {connects} connects were seen on the bus")
    print(f"            {connects} connects, none overlapping another or a disconnect")

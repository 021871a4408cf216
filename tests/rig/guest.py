"""A virtual machine with the real Linux Bluetooth stack, and a shell in it."""

import asyncio
import contextlib
import os
import shlex
import time

from air import Chip

# The agent has the first, and `spotter-agent simulate` the others.
ADAPTERS = [f"00:16:3E:00:00:0{number}" for number in range(4)]
# For anything that is waited for. Most take a few seconds, and none fails for being slow on a busy host.
PATIENCE = int(os.environ.get("SPOTTER_RIG_PATIENCE", 120))


class Failure(Exception):
    pass


def check(holds, complaint):
    if not holds:
        raise Failure(complaint)


async def until(what, look, holds=bool):
    """Awaits `look()` again and again, and returns the first result that `holds` is true of."""
    began = time.monotonic()
    while not holds(seen := await look()):
        check(time.monotonic() - began < PATIENCE, f"never came: {what}; last seen: {seen}")
        await asyncio.sleep(0.4)
    print(f"   {time.monotonic() - began:5.1f} s  {what}")
    return seen


class Guest:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.pids = {}

    async def attempt(self, line):
        """The exit code and the output of one line of shell."""
        self.writer.write(line.encode() + b"\n")
        return await self.answer()

    async def answer(self):
        async with asyncio.timeout(PATIENCE):
            output = await self.reader.readuntil(b"\n\x04 ")
            return int(await self.reader.readline()), output[:-3].decode(errors="replace")

    async def run(self, line):
        code, output = await self.attempt(line)
        check(code == 0, f"`{line}` ended with {code}: {output}")
        return output

    async def put(self, path, text):
        await self.run(f"printf '%s\\n' {shlex.join(text.splitlines())} >{path}")

    async def start(self, name, command):
        self.pids[name] = int(await self.run(f"{command} >>/logs/{name} 2>&1 & echo $!"))

    async def end(self, name, signal="TERM"):
        """Returns its exit code."""
        pid = self.pids.pop(name)
        code, _ = await self.attempt(f"kill -{signal} {pid}; wait {pid}")
        return code

    async def start_bluetooth(self):
        await self.start("bluetoothd", "bluetoothd --nodetach")
        for number in range(len(ADAPTERS)):
            ask = f"dbus-send --system --print-reply --dest=org.bluez /org/bluez/hci{number}"
            ask += " org.freedesktop.DBus.Properties.Get string:org.bluez.Adapter1 string:Powered"
            began = time.monotonic()
            while "boolean true" not in (said := (await self.attempt(ask))[1]):
                check(time.monotonic() - began < PATIENCE, f"hci{number} did not come up: {said}")
                await asyncio.sleep(0.4)

    async def attach_adapters(self):
        # One by one, so that their numbers are those of their ports.
        for number in range(len(ADAPTERS)):
            await self.start(f"hci{number}", f"btattach --bredr /dev/ttyS{4 + number} --protocol h4")
            there = f"test -e /sys/class/bluetooth/hci{number}"
            await until(f"hci{number} is attached", lambda: self.attempt(there), lambda answer: answer[0] == 0)


@contextlib.asynccontextmanager
async def boot(air, kernel, initramfs, sockets, logs, megabytes=768):
    shell = asyncio.get_running_loop().create_future()
    servers = [await asyncio.start_unix_server(lambda *ends: shell.set_result(ends), sockets / "shell", limit=1 << 26)]
    ports, card = [], "pci-serial-4x"
    for number, address in enumerate(ADAPTERS):
        name = f"hci{number}"
        servers.append(await Chip(name, air, address).plug_in(sockets / name))
        ports += ["-chardev", f"socket,id={name},path={sockets / name}"]
        card += f",chardev{number + 1}={name}"
    # With fixed addresses, the emulator can keep a program's translated code from one run of it to the next.
    options = "console=ttyS0 8250.nr_uarts=8 quiet panic=-1 norandmaps mitigations=off no_timer_check cryptomgr.notests"
    # Always emulated, so that it behaves alike on hosts with and without KVM.
    qemu = await asyncio.create_subprocess_exec(
        *f"qemu-system-x86_64 -accel tcg -m {megabytes} -nodefaults -nic none -display none -no-reboot".split(),
        *("-kernel", kernel, "-initrd", initramfs, "-append", options),
        *("-serial", f"file:{logs / 'console'}", "-serial", f"unix:{sockets / 'shell'}", *ports, "-device", card),
        stdin=asyncio.subprocess.DEVNULL,
    )
    try:
        guest = Guest(*await asyncio.wait_for(shell, PATIENCE))
        await guest.answer()
        yield guest
    finally:
        if qemu.returncode is None:
            qemu.kill()
        await qemu.wait()
        for server in servers:
            server.close()

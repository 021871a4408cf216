"""main.py KERNEL INITRAMFS LOGS [WORD]: boots the guest, and runs the scenarios whose names have WORD in them."""

import asyncio
import logging
import signal
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import scenarios
import turns
from air import Air
from guest import boot, check
from peripherals import PowerMeter, Strap, Trainer, Treadmill


async def main(kernel, initramfs, logs, word=""):
    chosen = [scenario for scenario in scenarios.ALL if word in scenario.__name__]
    check(chosen, f"no scenario has {word!r} in its name")
    # So that a time limit takes the guest down too.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    air, logs, began = Air(), Path(logs), time.monotonic()
    logging.basicConfig(filename=logs / "bumble", level=logging.WARNING)
    with tempfile.TemporaryDirectory() as sockets:
        async with boot(air, kernel, initramfs, Path(sockets), logs) as guest:
            try:
                await guest.attach_adapters()
                await guest.start_bluetooth()
                versions = (await guest.run("uname -r; bluetoothd --version")).split()
                print("-- Linux {}, BlueZ {}: up in {:.0f} s".format(*versions, time.monotonic() - began))
                await play(chosen, guest, air)
            except Exception:
                await keep_logs(guest, logs)
                raise


async def play(chosen, guest, air):
    # An error in a peripheral fails the run.
    async with asyncio.TaskGroup() as tasks:
        trainer = Trainer(air, tasks, "F2:00:00:00:00:01")
        gym = SimpleNamespace(
            trainer=trainer,
            meter=PowerMeter(trainer, air, tasks, "F2:00:00:00:00:02"),
            strap=Strap(air, tasks, "F2:00:00:00:00:03"),
            treadmill=Treadmill(air, tasks, "F2:00:00:00:00:04"),
        )
        for device in vars(gym).values():
            await device.install()
        for scenario in chosen:
            print(f"-- {scenario.__name__}")
            began = time.monotonic()
            await turns.watch(guest)
            await scenario(guest, gym)
            print(f"-- {scenario.__name__}: passed in {time.monotonic() - began:.0f} s")
        for device in vars(gym).values():
            device.remove()


async def keep_logs(guest, logs):
    await guest.run("dmesg >/logs/kernel; rm -f /logs/bus /logs/hci?")
    for name in (await guest.run("ls -1 /logs")).split():
        (logs / name).write_text(await guest.run(f"tail -n 2000 /logs/{name}"))


sys.stdout.reconfigure(line_buffering=True)
asyncio.run(main(*sys.argv[1:]))

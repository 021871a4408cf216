"""packages.py KERNEL INITRAMFS LOGS: from a bare system to a first workout, by the commands of docs/install.md."""

import asyncio
import json
import logging
import re
import shlex
import signal
import sys
import tempfile
from pathlib import Path

from air import Air
from guest import boot, check, until
from peripherals import Treadmill
from scenarios import RUN, STOP, gets, mark, value
from spotter import Agent

ANN = "runuser -u ann --"
UNITS = ("spotter-agent", "spotter-relay")


class Home:
    """Ann is in both groups. She uses no sudo, and never names a data folder."""

    def __init__(self, guest, belt):
        self.guest, self.belt, self.token = guest, belt, None
        self.agent = Agent(guest, "packaged", "bluer")
        self.agent.program = f"{ANN} spotter-agent"

    async def relay(self, command):
        return (await self.guest.run(f"{ANN} spotter-relay {command} 2>/dev/null")).strip()

    async def call(self, tool, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        curl = f"curl -sSk https://127.0.0.1/mcp -H 'Authorization: Bearer {self.token}' --json"
        result = json.loads(await self.guest.run(f"{curl} {shlex.quote(json.dumps(request))}"))["result"]
        check("structuredContent" in result, f"{tool}: {result}")
        return result["structuredContent"]

    async def shown(self, unit, key):
        return (await self.guest.run(f"systemctl show --value --property={key} {unit}")).strip()

    async def install(self):
        await self.guest.run("dpkg --install /packages/*.deb")
        for unit in UNITS:
            state = [await self.shown(unit, key) for key in ("ActiveState", "UnitFileState", "Type")]
            check(state == ["active", "enabled", "notify"], f"{unit} is {state}")
            user = (await self.guest.run(f"stat -c %U /proc/{await self.shown(unit, 'MainPID')}")).strip()
            check(user == unit, f"{unit} runs as {user}")
            print("  ", (await self.guest.run(f"systemd-analyze security --threshold=20 {unit}")).splitlines()[-1])

    async def set_up(self):
        await self.guest.run("useradd --create-home ann && useradd --create-home guest")
        await self.guest.run("adduser ann spotter && adduser ann spotter-relay")
        await self.guest.run("printf 'PORT=443\\nPUBLIC_URL=https://localhost\\n' >>/etc/spotter/relay.env")
        await self.guest.run("systemctl restart spotter-relay")
        await self.relay("health")
        await self.relay("athlete add ann --time-zone Europe/Berlin")
        self.token = await self.relay("token create --athlete ann --name laptop --scopes read,write,machine")
        enrolled = await self.agent.tell(f"enroll {await self.relay('agent add --athlete ann --name garage')}")
        check("https://localhost" in enrolled, f"the command did not read the service's settings: {enrolled}")
        await self.belt.switch_on()
        await until("a scan finds it", lambda: self.agent.tell("scan --seconds 2"), lambda it: self.belt.address in it)
        await self.agent.tell(f"pair treadmill {self.belt.address}")
        await self.online()
        await until("doctor finds no problem", lambda: self.guest.attempt(f"{ANN} spotter-agent doctor"), lambda it: not it[0])
        await self.call("create_workout", workout_id="run", **RUN)

    async def online(self):
        await until("the agent is online", lambda: self.call("get_status"), lambda now: now["state"] == "idle")

    async def run_belt(self):
        """Returns the machine's mark."""
        await self.online()
        await self.call("start_workout", workout_id="run")
        await self.agent.shows("it waits for go", lambda now: now.state == "ready")
        await self.agent.tell("go")
        await until("the belt runs", lambda: self.call("get_status"), lambda now: now["speed_kmh"] == 4 and now["elapsed_secs"] > 8)
        return await mark(self.belt)

    async def comes_to_rest(self, since):
        await gets(self.belt, since, STOP)
        await until("the belt is at rest", lambda: value(self.belt.speed == 0))

    async def has_activities(self, count):
        await until(f"{count} are stored", lambda: self.call("list_activities"), lambda it: len(it["items"]) == count)


async def play(guest, belt):
    home = Home(guest, belt)
    await home.install()
    await home.set_up()

    print("-- a member stops a workout, and an outsider is sent to the safety key")
    since = await home.run_belt()
    code, said = await guest.attempt("runuser -u guest -- spotter-agent stop")
    check(code != 0 and "safety key" in said and "adduser" in said and belt.speed, f"an outsider's stop: {said}")
    await home.agent.stop()
    await home.comes_to_rest(since)
    await home.has_activities(1)

    print("-- a frozen agent is restarted, and stops the machine")
    since = await home.run_belt()
    check(await home.shown("spotter-agent", "NRestarts") == "0", "the watchdog fired at a healthy agent")
    await guest.run(f"kill -STOP {await home.shown('spotter-agent', 'MainPID')}")
    await home.comes_to_rest(since)
    check(await home.shown("spotter-agent", "NRestarts") == "1", "something other than one restart stopped the belt")
    await guest.run("journalctl --unit spotter-agent | grep -q 'Watchdog timeout'")
    await home.has_activities(2)

    print("-- an upgrade stops the machine first, and keeps everything")
    since = await home.run_belt()
    await home.install()
    await home.comes_to_rest(since)
    await home.has_activities(3)

    print("-- a member's backup and restore, and what members leave in the folders")
    await home.relay("backup /home/ann/backup.zip")
    await guest.run("systemctl stop spotter-relay && mv /var/lib/spotter-relay /var/lib/old-relay")
    await guest.run("install -d -o spotter-relay -g spotter-relay -m 2770 /var/lib/spotter-relay")
    await home.relay("restore /home/ann/backup.zip")
    await guest.run("systemctl start spotter-relay")
    await home.online()
    await home.has_activities(3)
    await guest.run(f"{ANN} spotter-agent garmin login </dev/null; test -d /var/lib/spotter-agent/garmin-tokens")
    odd = await guest.run("find /var/lib/spotter-* ! -perm 660 ! -perm 2770 -o -group ann -o -group root")
    check(not odd.strip(), f"these are not the group's: {odd}")

    print("-- the container's user needs only the D-Bus socket")
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups --bounding-set=-all --no-new-privs"
    scan = f"{nobody} spotter-agent scan --seconds 2 --data-dir /tmp/nobody"
    await until("its scan finds the treadmill", lambda: guest.run(scan), lambda it: belt.address in it)

    print("-- a purge keeps the data")
    await guest.run("dpkg --purge spotter-agent spotter-relay")
    check(not re.search("spotter", await guest.run("systemctl list-units --state=active")), "a unit still runs")
    await guest.run("test ! -e /etc/spotter && ls /var/lib/spotter-relay/relay.db /var/lib/spotter-agent/recordings/*.fit")


async def main(kernel, initramfs, logs):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    air, logs = Air(), Path(logs)
    logging.basicConfig(filename=logs / "bumble", level=logging.WARNING)
    with tempfile.TemporaryDirectory() as sockets:
        async with boot(air, kernel, initramfs, Path(sockets), logs, megabytes=2048) as guest:
            try:
                await guest.attach_adapters()
                async with asyncio.TaskGroup() as tasks:
                    belt = Treadmill(air, tasks, "F2:00:00:00:00:04")
                    await belt.install()
                    await play(guest, belt)
                    belt.remove()
            except Exception:
                (logs / "journal").write_text(await guest.run("journalctl --no-pager --lines 2000"))
                raise


sys.stdout.reconfigure(line_buffering=True)
asyncio.run(main(*sys.argv[1:]))

"""The `spotter-agent` binary in the guest, used through its own commands."""

import json
from types import SimpleNamespace

from guest import ADAPTERS, check, until


class Agent:
    def __init__(self, guest, name, radio):
        self.guest, self.name, self.radio = guest, name, radio
        self.folder = f"/tmp/{name}"
        self.program = f"spotter-agent --data-dir {self.folder}"

    async def pair(self, *devices):
        """Finds the devices as a person would, and writes them into the settings."""
        settings = f'radio = "{self.radio}"\nadapter = "hci0"\nauto_record = false\npower_match = false\n'
        await self.guest.run(f"mkdir {self.folder}")
        await self.guest.put(f"{self.folder}/agent.toml", settings)

        def lists_all(listing):
            rows = [" ".join(line.split()) for line in listing.splitlines()]
            wanted = (f"{device.address} {device.role} {device.name}" for device in devices)
            return all(any(row.startswith(start) for row in rows) for start in wanted)

        await until("a scan lists each address, role and name", lambda: self.tell("scan --seconds 2"), lists_all)
        settings += "".join(f'[{device.role}]\naddress = "{device.address}"\n' for device in devices)
        await self.guest.put(f"{self.folder}/agent.toml", settings)

    async def run(self):
        await self.guest.start(self.name, f"RUST_LOG=info,spotter_agent=debug {self.program} run")
        await until("the agent answers", lambda: self.guest.attempt(f"{self.program} status"), lambda said: not said[0])

    async def quit(self):
        check(await self.guest.end(self.name) == 0, "the agent did not end cleanly")

    async def kill(self):
        check(await self.guest.end(self.name, "KILL") == 128 + 9, "the agent had already ended")

    async def tell(self, command):
        return await self.guest.run(f"{self.program} {command}")

    async def start(self, workout):
        await self.guest.put("/tmp/workout.json", json.dumps(workout))

        async def ask():
            # On a busy host it may give up before the machine is connected, and then a person would ask again.
            code, answer = await self.guest.attempt(f"{self.program} start /tmp/workout.json")
            return code == 0 or (await self.status()).state != "idle", answer

        await until("the workout is taken", ask, lambda taken: taken[0])

    async def stop(self):
        """The answer has 3 s, so on a busy host it may be an honest doubt. The status must then settle it."""
        code, answer = await self.guest.attempt(f"{self.program} stop")
        honest = answer.startswith(("stopped", "slowing")) if code == 0 else "safety key" in answer
        check(honest, f"stop ended with {code}: {answer}")
        await self.shows("the stop is confirmed", lambda now: now.state == "idle" and now.stop == "stopped")

    async def status(self):
        status = json.loads(await self.tell("status --json"))
        return SimpleNamespace(
            state=status["state"],
            paused_by=(status["workout"] or {}).get("paused_by"),
            stop=(status["stop"] or {}).get("outcome"),
            connected={device["role"] for device in status["devices"] if device["connected"]},
            batteries={device["role"]: device["battery_pct"] for device in status["devices"]},
            readings=status["readings"],
            warnings=" ".join(warning["message"] for warning in status["warnings"]),
        )

    async def shows(self, what, holds):
        return await until(what, self.status, holds)

    async def has_journalled(self, what, holds):
        async def latest():
            line = await self.guest.run(f"grep -hs '^{{\"sample.*]}}$' {self.folder}/journal/* | tail -n 1")
            return json.loads(line)["sample"][1] if line else {}

        await until(what, latest, holds)

    async def recording(self, name):
        async def named():
            # Receipts lie beside the recordings.
            files = f"find {self.folder}/recordings -name '*.json' ! -name '*.receipt.json'"
            lines = await self.guest.run(f"for file in $({files}); do cat $file; echo; done")
            return [one for one in map(json.loads, lines.splitlines()) if one["name"] == name]

        found = await until(f"{name} is saved", named)
        check(len(found) == 1, f"{name} was saved {len(found)} times")
        return found[0]


class Simulation:
    """`spotter-agent simulate`, on the adapters that the agent does not use. One switch powers all its devices."""

    def __init__(self, guest, name, devices, options=""):
        self.guest, self.name = guest, name
        places = " ".join(f"{device}@hci{number}" for number, device in enumerate(devices, 1))
        self.command = f"spotter-agent simulate {places} --machine-log /logs/{name}-writes {options}"
        self.devices = [
            SimpleNamespace(
                address=address, role=device.replace("-", "_"), name=f"Simulated {device.replace('-', ' ')}"
            )
            for device, address in zip(devices, ADAPTERS[1:])
        ]

    async def switch_on(self):
        await self.guest.run(f"echo -n >/logs/{self.name}")
        await self.guest.start(self.name, f"RUST_LOG=info,spotter_agent=debug {self.command}")
        await until(
            "simulate prints the addresses",
            lambda: self.guest.run(f"cat /logs/{self.name}"),
            lambda printed: all(f"{device.address}  {device.role}" in printed for device in self.devices),
        )

    async def switch_off(self):
        check(await self.guest.end(self.name) == 0, "simulate did not end cleanly")

    async def writes(self):
        lines = await self.guest.run(f"cat /logs/{self.name}-writes")
        return [json.loads(line)["hex"] for line in lines.splitlines()]

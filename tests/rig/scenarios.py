"""What the agent must do on real BlueZ. Control-point writes are in hex, as the Fitness Machine Service has them."""

import time

import turns
from guest import check, until
from peripherals import PowerMeter, Strap, Trainer
from spotter import Agent, Simulation

TAKE_CONTROL, POWER, START, STOP = "00", "05", "07", "0801"
POWER_150, SPEED_4, INCLINE_2 = "059600", "029001", "031400"
RIDE = {"name": "Ride", "sport": "cycling", "steps": [{"duration_secs": 3600, "power_w": 150}]}
RUN = {"name": "Run", "sport": "running", "incline_pct": 2, "steps": [{"duration_secs": 3600, "speed_kmh": 4}]}
BIKE = {"trainer", "strap", "power_meter"}
BELT = {"treadmill", "strap"}


async def bumble_ride(guest, gym, radio="bluer"):
    agent, trainer = Agent(guest, f"bumble-ride-{radio}", radio), gym.trainer
    devices = (trainer, gym.strap, gym.meter)
    for device in devices:
        await device.switch_on()
    await agent.pair(*devices)
    await agent.run()

    def whole(sample):
        return has(sample, power_w=150 + PowerMeter.EXCESS, hr_bpm=Strap.BPM, target_power_w=150) and (
            abs(sample.get("cadence", 0) - Trainer.CADENCE) < 1 and 500 in sample.get("rr_ms", [])
        )

    since = await mark(trainer)
    await agent.start(RIDE)
    now = await riding(agent, trainer, since)
    check(now.batteries["strap"] == Strap.BATTERY, f"the strap's battery was not read: {now}")

    await trainer.switch_off()
    await gym.strap.switch_off()
    await agent.shows("a power cut pauses the ride", lambda now: lost(now) and now.connected == {"power_meter"})
    since = await mark(trainer)
    await trainer.switch_on()
    await gym.strap.switch_on()
    await riding(agent, trainer, since)

    for signal in ("TERM", "KILL"):
        since = await lose_bluetooth(agent, trainer, signal)
        await riding(agent, trainer, since)
    await on_target(agent, trainer, since, whole)

    await stop(agent, trainer)
    check(trainer.watts == Trainer.UNLOADED, f"the trainer still holds {trainer.watts} W")
    await recorded(agent, "Ride", "stopped", whole)
    await finish(agent, devices)


async def bumble_ride_on_btleplug(guest, gym):
    await bumble_ride(guest, gym, "btleplug")


async def bumble_run(guest, gym):
    agent, belt, strap = Agent(guest, "bumble-run", "bluer"), gym.treadmill, gym.strap
    await belt.switch_on()
    await strap.switch_on()
    await agent.pair(belt, strap)
    await agent.run()
    starts = Starts(agent, belt)

    def whole(sample):
        return has(sample, speed_kmh=4, incline_pct=2, hr_bpm=Strap.BPM) and sample.get("distance_m", 0) > 0

    await agent.start(RUN)
    await starts.go("ready", whole)
    check((belt.speed, belt.incline) == (400, 20), f"the belt is at {belt.speed} and {belt.incline}")

    # It still answers reads, so only the silence of its readings gives it away.
    strap.mute, connections = True, strap.connections
    await belt.switch_off()
    await agent.shows("a power cut pauses the run", lambda now: lost(now) and "treadmill" not in now.connected)
    await belt.switch_on()
    await starts.go("paused", whole)
    await until("a mute strap is connected afresh", lambda: value(strap.connections > connections))

    for signal in ("TERM", "KILL"):
        await lose_bluetooth(agent, belt, signal)
        await starts.go("paused", whole)

    since = await mark(belt)
    await agent.kill()
    check(belt.speed == belt.target == 400, "the belt should run on without the agent")
    await agent.run()
    await gets(belt, since, STOP)
    await until("the restarted agent brings the belt to rest", lambda: value(belt.speed == 0))
    await agent.shows("it lets the machine go", lambda now: now.state == "idle" and not now.connected)
    await recorded(agent, "Run", "fault", whole)

    await agent.start(RUN | {"name": "Second run"})
    await starts.go("ready", whole)
    await stop(agent, belt)
    check(belt.speed == 0, f"stopped, with the belt at {belt.speed}")
    await recorded(agent, "Second run", "stopped", whole)
    await starts.verify()
    await finish(agent, (belt, strap))


async def simulated_ride(guest, _gym):
    agent = Agent(guest, "simulated-ride", "bluer")
    gym = Simulation(guest, "simulated-bike", ["trainer", "strap", "power-meter"])
    await gym.switch_on()
    await agent.pair(*gym.devices)
    await agent.run()

    def whole(sample):
        return has(sample, target_power_w=150) and abs(sample.get("power_w", 0) - 150) < 20 and "rr_ms" in sample

    await agent.start(RIDE)
    await riding(agent, gym, 0)
    await riding(agent, gym, await power_cycle(agent, gym))
    since = await lose_bluetooth(agent, gym, "TERM")
    await riding(agent, gym, since)
    await on_target(agent, gym, since, whole)
    await stop(agent, gym)
    await recorded(agent, "Ride", "stopped", whole)
    await finish(agent, [gym])


async def simulated_run(guest, _gym):
    agent = Agent(guest, "simulated-run", "bluer")
    gym = Simulation(guest, "simulated-belt", ["treadmill", "strap"], "--nobody")
    await gym.switch_on()
    await agent.pair(*gym.devices)
    await agent.run()
    starts = Starts(agent, gym)

    def whole(sample):
        return has(sample, speed_kmh=4, incline_pct=2) and "hr_bpm" in sample

    await agent.start(RUN)
    await starts.go("ready", whole)
    await power_cycle(agent, gym)
    await starts.go("paused", whole)
    await lose_bluetooth(agent, gym, "TERM")
    await starts.go("paused", whole)
    await stop(agent, gym)
    await recorded(agent, "Run", "stopped", whole)
    await starts.verify()
    await finish(agent, [gym])


ALL = [bumble_ride, bumble_run, simulated_ride, simulated_run, bumble_ride_on_btleplug]


class Starts:
    """Holds a belt to at most one Start after each `go`, and none at any other time."""

    def __init__(self, agent, belt):
        self.agent, self.belt, self.count = agent, belt, 0

    async def go(self, state, whole):
        await self.agent.shows(
            f"all are connected, and the run is {state}",
            lambda now: now.state == state and now.connected == BELT and now.readings.get("speed_kmh") is not None,
        )
        await self.verify()
        since = await mark(self.belt)
        presses = []

        async def press():
            # A go that cannot be sent within 3 s is dropped, and on a busy host a person would give it again.
            now = await self.agent.status()
            if now.state == state and len(presses) < 3 and time.monotonic() - max(presses, default=0) > 10:
                await self.agent.tell("go")
                presses.append(time.monotonic())
            return now

        await until("go runs the workout", press, lambda now: now.state == "running")
        check(presses, "the workout ran without a go")
        await gets(self.belt, since, SPEED_4)
        await gets(self.belt, 0, TAKE_CONTROL, START, INCLINE_2)
        await self.agent.has_journalled("every reading is right", lambda sample: live(sample) and whole(sample))
        await self.verify(allowed=len(presses))

    async def verify(self, allowed=0):
        writes = await self.belt.writes()
        check(writes.count(START) <= self.count + allowed, f"a start that nobody asked for: {writes}")
        self.count = writes.count(START)


async def riding(agent, trainer, since):
    now = await agent.shows("all three are connected", lambda now: now.state == "running" and now.connected == BIKE)
    links = await agent.guest.run("ls /sys/class/bluetooth")
    check(links.count("hci0:") == 3, f"the kernel does not have three links: {links}")
    await gets(trainer, since, TAKE_CONTROL, POWER)
    wanted = {"power_w", "hr_bpm"}
    await agent.has_journalled("readings are recorded", lambda sample: live(sample) and wanted <= sample.keys())
    return now


async def on_target(agent, trainer, since, whole):
    """Apart from `riding`, since after each pause the load takes ten seconds to come back in full."""
    await gets(trainer, since, POWER_150)
    await agent.has_journalled("every reading is right", lambda sample: live(sample) and whole(sample))


async def power_cycle(agent, gym):
    await gym.switch_off()
    await agent.shows("a power cut pauses the workout", lambda now: lost(now) and not now.connected)
    since = await mark(gym)
    await gym.switch_on()
    return since


async def lose_bluetooth(agent, machine, signal):
    """A daemon that is killed reports nothing: every link dies in silence. Returns the machine's mark."""
    await agent.guest.end("bluetoothd", signal)
    await agent.shows(
        f"the loss of bluetoothd to SIG{signal} is noticed and named",
        lambda now: lost(now) and not now.connected and "Bluetooth service cannot be reached" in now.warnings,
    )
    since = await mark(machine)
    await agent.guest.start_bluetooth()
    return since


async def stop(agent, machine):
    since = await mark(machine)
    await agent.stop()
    await gets(machine, since, STOP)


async def recorded(agent, name, ending, whole):
    recording = await agent.recording(name)
    check(recording["ended"] == ending, f"{name} ended as {recording['ended']}")
    check(any(map(whole, recording["samples"])), f"{name} lacks readings: {recording['samples']}")


async def finish(agent, equipment):
    await until("no link is left", lambda: agent.guest.run("ls /sys/class/bluetooth"), lambda ls: "hci0:" not in ls)
    await agent.quit()
    await turns.verify(agent.guest)
    for one in equipment:
        await one.switch_off()


async def mark(machine):
    return len(await machine.writes())


async def gets(machine, since, *wanted):
    def holds(writes):
        return all(any(write.startswith(start) for write in writes[since:]) for start in wanted)

    await until(f"the machine gets {', '.join(wanted)}", machine.writes, holds)


async def value(it):
    return it


def lost(now):
    return (now.state, now.paused_by) == ("paused", "machine_lost")


def live(sample):
    return not sample.get("paused")


def has(sample, **values):
    return all(sample.get(key) == wanted for key, wanted in values.items())

"""The parts that every door has, live or replayed, from the frame to the lock."""

from facevote_device.gate.causes import Causes
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.factors import FactorTracker
from facevote_device.gate.gate import Gate
from facevote_device.gate.reporter import Reporter
from facevote_device.gate.standing import StandingOpen
from facevote_device.hardware.doorway import Doorway
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.hardware.pins import Pins
from facevote_device.state.counters import Remembered
from facevote_device.state.endings import EndingsFile
from facevote_device.system.clock import Clock
from facevote_device.vision.face_pipeline import FacePipeline
from facevote_device.vision.light import Lamp
from facevote_device.vision.scene.memory import Scene
from facevote_device.vision.tracking import Tracker
from facevote_device.vision.view_monitor import ViewMonitor


class Core:
    """It reaches no pin and no file but through what it is given."""

    def __init__(
        self,
        rules: CurrentRules,
        reporter: Reporter,
        clock: Clock,
        pins: Pins | None,
        scene: Scene,
        counters: Remembered,
        endings: EndingsFile,
        watchdog: LockWatchdog | None = None,
    ) -> None:
        self.rules, self.reporter, self.clock = rules, reporter, clock
        setup, report = rules.setup, reporter.report
        self.doorway = Doorway(
            pins,
            clock,
            report,
            reporter.signboard.current,
            lambda: rules.newest().is_locked_down,
            ring=lambda: reporter.doorbell.ring("bell-button"),
            watchdog=watchdog,
        )
        tracker = Tracker(setup.recognizer.finder, setup.settings.recognition)
        lamp = Lamp(self.doorway.switch_lamp)
        self.monitor = ViewMonitor(tracker, scene, lamp, report, clock.seconds(), clock.is_replay)
        factors = FactorTracker(counters, clock, report)
        causes = Causes(rules, self.doorway.fire, endings, clock)
        self.standing = StandingOpen(causes, reporter, self.doorway.lease, clock)
        self.gate = Gate(
            rules,
            factors,
            reporter,
            self.doorway,
            self.standing,
            clock,
            lambda: self.monitor.faults,
        )
        self.pipeline = FacePipeline(setup, self.monitor, clock, self.gate, self.gate.learner)

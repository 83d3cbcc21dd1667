"""What a run measures, and how often."""
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

Figures = dict[str, float]


@dataclass(frozen=True)
class Plan:
    cassette: str
    release: Path
    debug: Path
    mitmdump: Path
    hoverfly: str | None
    rounds: int

    def medians(self, trials: dict[str, Callable[[], Figures]]) -> dict[str, Figures]:
        """Runs the trials in turn, round after round, so that a noisy minute hits them all."""
        runs = [{name: trial() for name, trial in trials.items()} for _ in range(self.rounds)]
        return {
            name: {figure: statistics.median(run[name][figure] for run in runs) for figure in runs[0][name]}
            for name in trials
        }

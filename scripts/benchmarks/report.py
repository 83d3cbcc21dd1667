"""Prints figures as Markdown tables, and holds them against the targets."""


class Report:
    def __init__(self) -> None:
        self.targets: list[list[str]] = []

    def table(self, header: list[str], rows: list[list[str]]) -> None:
        lines = ["| " + " | ".join(cells) + " |" for cells in [header, *rows]]
        print("", lines[0], "|" + "---|" * len(header), *lines[1:], sep="\n", flush=True)

    def at_least(self, measure: str, ratio: float, target: float) -> None:
        self.targets.append([measure, f"{ratio:.2f}", f"at least {target:g}", "met" if ratio >= target else "missed"])

    def at_most(self, measure: str, ratio: float, target: float) -> None:
        self.targets.append([measure, f"{ratio:.2f}", f"at most {target:g}", "met" if ratio <= target else "missed"])

    def print_targets(self) -> bool:
        """Returns whether all were met."""
        self.table(["Ratio", "Measured", "Target", ""], self.targets)
        return all(row[-1] == "met" for row in self.targets)

"""The FPGA core, as its tools estimate it, beside the paper's and beside one CPU core."""

from statistics import median

from matplotlib.figure import Figure

from shoalcrypt.lab import papers, stats
from shoalcrypt.lab.report import drawing
from shoalcrypt.lab.report.parts import (
    Claim,
    Column,
    Plot,
    Section,
    Source,
    Table,
    counted,
    factor,
    listed,
    number,
    percent,
    ranged,
)
from shoalcrypt.lab.results import Area, Hardware, Routed, Timing
from shoalcrypt.lab.stats import Estimate, Verdict

BLOCK_BITS = 64
# Different tools map one design to LUTs differently, so "about" is generous.
AREA_MARGIN = 0.25


def gbit_s(mhz: float, lanes: int = 1) -> float:
    return mhz * BLOCK_BITS * lanes / 1000


def _throughput(design: Routed, timing: Timing) -> Estimate:
    """With the range over the router's seeds."""
    clocks = [min(mhz, timing.ram_limit_mhz) for mhz in design.seed_mhz.values()]
    clock = Estimate(design.usable_mhz, *((min(clocks), max(clocks)) if clocks[1:] else ()))
    return clock.times(gbit_s(1, design.lanes))


def _variant(timing: Timing, name: str) -> Routed | None:
    return next((design for design in timing.results if design.variant == name), None)


def describe(study: Hardware, section: Section) -> None:
    kernels = stats.grouped(study.samples, lambda run: run.kernel)
    cores = {
        kernel: stats.geometric_mean(run.cipher_mb_s * 8 / 1000 for run in runs)
        for kernel, runs in kernels.items()
    }
    area, timing = study.area, study.timing
    if not area or not timing:
        return
    section.finding = _finding(timing, next(iter(cores.values())))
    tools = (f"{tool} {version}" for tool, version in (area.tools | timing.tools).items())
    section.method = (
        "The FPGA core has not run on a board, so all of its figures are modelled: the clock by "
        f"place and route for a Lattice {timing.device}, and the area by synthesis "
        f"({', '.join(tools)}). Throughput is 64 bits a clock in each lane. The CPU's figures are "
        f"the bare cipher on one thread, in memory, from "
        f"{counted(len(next(iter(kernels.values()))), 'run')} of “shoal bench”."
    )
    section.claims = [_speed_claim(timing), _adders_claim(timing), _area_claim(area)]
    bars: list[tuple[str, Source, Estimate]] = []
    bars += ((f"One CPU core, {kernel}", "measured", speed) for kernel, speed in cores.items())
    bars += ((f"ECP5, {d.variant}", "modelled", _throughput(d, timing)) for d in timing.results)
    bars += ((device.name, "published", Estimate(device.gbit_s)) for device in papers.DEVICES)
    bars.append(("Best earlier design", "published", Estimate(papers.EARLIER_BEST_GBIT_S)))

    def draw(figure: Figure) -> None:
        (axes,) = drawing.panels(figure, 1, 1)
        drawing.bars(axes, bars)
        axes.set(xlabel="Throughput (Gbit/s)", ylabel="Device")

    caption = (
        "Blowfish's throughput. An error bar on a modelled figure is the range over the router's "
        "seeds. The ECP5 is a low-cost device, and the paper's are not."
    )
    section.exhibits += [
        Plot("hardware-throughput", caption, draw, 0.8 + 0.3 * len(bars)),
        _clock_table(timing),
        _area_table(area),
    ]


def _finding(timing: Timing, core: Estimate) -> str:
    text = f"One CPU core here runs Blowfish at {number(core.value)} Gbit/s"
    text += f", and the paper's FPGAs at {listed(number(d.gbit_s) for d in papers.DEVICES)}."
    designs = sorted(timing.results, key=lambda design: design.adders != "whole")
    estimates = [
        f"{number(speed := gbit_s(best.usable_mhz, lanes))} Gbit/s with {counted(lanes, 'lane')} "
        f"({factor(speed / core.value)} the CPU core)"
        for lanes, (best, *_) in sorted(stats.grouped(designs, lambda d: d.lanes).items())
    ]
    if estimates:
        text += f" Place and route estimates Shoal's core on an ECP5 at {listed(estimates)}."
    return text


def _speed_claim(timing: Timing) -> Claim:
    statement = "One such pipeline beats the best earlier design (12.0 Gbit/s)."
    design = _variant(timing, "one-lane")
    if not design:
        return Claim(statement)
    speed = _throughput(design, timing)
    evidence = (
        f"One lane is modelled at {ranged(speed)} Gbit/s, on another device than the paper's."
    )
    return Claim(statement, stats.above(speed, papers.EARLIER_BEST_GBIT_S), evidence)


def _adders_claim(timing: Timing) -> Claim:
    statement = "Splitting each addition in two allows a faster clock."
    designs = _variant(timing, "split-adders"), _variant(timing, "one-lane")
    if not designs[0] or not designs[1]:
        return Claim(statement)
    split, whole = (list(design.seed_mhz.values()) for design in designs if design)
    ends = (min(split) / max(whole), max(split) / min(whole)) if split[1:] and whole[1:] else ()
    ratio = Estimate(median(split) / median(whole), *ends)
    evidence = (
        f"The modelled clock is {number(median(split))} MHz with split adders and "
        f"{number(median(whole))} with whole ones: {ranged(ratio, factor)} over the seeds."
    )
    return Claim(statement, stats.above(ratio, 1), evidence)


def _area_claim(area: Area) -> Claim:
    statement = "The pipeline fits in about 4,800 LUTs."
    theirs = {device.name: device.luts for device in papers.DEVICES}
    ours = [d for d in area.results if d.variant == "datapath" and d.device in theirs]
    if not ours:
        return Claim(statement)
    fits = all(design.luts <= theirs[design.device] * (1 + AREA_MARGIN) for design in ours)
    evidence = (
        f"Synthesis models the datapath at {listed(f'{d.luts:,} on {d.device}' for d in ours)}; "
        f"“about” is taken as at most {percent(AREA_MARGIN)} more."
    )
    return Claim(statement, Verdict.HOLDS if fits else Verdict.FAILS, evidence)


def _clock_table(timing: Timing) -> Table:
    rows = [
        [
            design.variant,
            f"{design.usable_mhz:.1f}",
            ranged(_throughput(design, timing)),
            *(f"{count:,}" for count in (design.luts, design.registers, design.block_rams)),
        ]
        for design in timing.results
    ]
    names = ("MHz", "Gbit/s", "LUTs", "Registers", "Block RAMs")
    caption = (
        f"The complete core on the ECP5, whose block RAM allows {timing.ram_limit_mhz:g} MHz. "
        "Brackets hold the range over the seeds."
    )
    return Table(caption, [Column("Variant"), *(Column(name, "modelled") for name in names)], rows)


def _area_table(area: Area) -> Table:
    rows = [
        [
            device.name,
            design.variant,
            *(f"{count:,}" for count in (design.luts, design.registers, design.block_rams_18k)),
            *(f"{count:,}" for count in (device.luts, device.registers, device.block_rams)),
        ]
        for device in papers.DEVICES
        for design in area.results
        if design.device == device.name
    ]
    columns = [Column("Device"), Column("Variant")]
    columns += (Column(name, "modelled") for name in ("LUTs", "Registers", "18k RAMs"))
    columns += (Column(name, "published") for name in ("LUTs", "Registers", "Block RAMs"))
    caption = (
        "Area on the paper's devices. The datapath is the part that matches the paper's design; "
        "the core adds key expansion, CTR mode and its ports."
    )
    return Table(caption, columns, rows)

#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""What perf's own jevents.py and metric.py make of its tables, as lines for check.c.

usage: truth.py PMU_EVENTS expressions
       truth.py PMU_EVENTS events  SYSFS MODEL
       truth.py PMU_EVENTS topdown SYSFS MODEL CPUID ROUNDS METRIC...
"""
import json
import operator
import random
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
import jevents
import metric

ARCH = Path(sys.argv[1], "arch")
OPERATIONS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "|": lambda a, b: bool(a) or bool(b), "^": lambda a, b: bool(a) != bool(b),
    "max": max, "min": min, "d_ratio": operator.truediv,
}


def read(path):
    # Not read_json_events(), which rewrites formulas in terms of each other, and slowly.
    return json.loads(path.read_text(), object_hook=jevents.JsonEvent)


class Machine:
    def __init__(self, sysfs, model):
        jevents.preprocess_arch_std_files(ARCH / model.split("/")[0])
        self.sysfs = Path(sysfs)
        self.cores = [p.name for p in self.sysfs.iterdir() if p.name.startswith(("cpu", "arm"))]
        self.events, self.metrics, self.counts = {}, {}, {}
        for path in sorted((ARCH / model).glob("*.json")):
            for entry in read(path) if path.name != "metricgroups.json" else []:
                pmu = self.cores[0] if entry.pmu == "default_core" else entry.pmu
                if pmu in self.cores and entry.name:
                    self.events[pmu, entry.name] = entry.event
                if entry.metric_name:
                    self.metrics[pmu, entry.metric_name] = entry

    def encode(self, pmu, terms):
        words = {"config": 0, "config1": 0}
        for name, value in (term.split("=") for term in terms.strip().split(",")):
            if name == "period":
                continue
            value = int(value, 16 if value.lower().startswith("0x") else 10)
            word, ranges = (self.sysfs / pmu / "format" / name).read_text().strip().split(":")
            for bits in (part.split("-") for part in ranges.split(",")):
                width = int(bits[-1]) - int(bits[0]) + 1
                words[word] |= value % (1 << width) << int(bits[0])
                value >>= width
            assert not value, terms
        return f"{pmu} {words['config']:#x}" + (f" {words['config1']:#x}" if words["config1"] else "")

    def count(self, pmu, name):
        name = name.replace("\\", "").lower()
        if "@" in name:
            pmu, name, _ = name.split("@")
        terms = self.events.get((pmu, name)) or (self.sysfs / pmu / "events" / name).read_text()
        return self.counts.setdefault(self.encode(pmu, terms), random.randint(1, 10**9))

    def value(self, pmu, node, cpuid):
        def of(part):
            return self.value(pmu, part, cpuid)

        if isinstance(node, metric.Constant):
            return float(node.value)
        if isinstance(node, metric.Literal):
            return int((self.sysfs / pmu / "caps" / node.value[1:]).read_text(), 16)
        if isinstance(node, metric.Event):
            other = self.metrics.get((pmu, node.name))
            return of(other.metric_expr) if other else self.count(pmu, node.name)
        if isinstance(node, metric.Select):
            return of(node.true_val if of(node.cond) else node.false_val)
        if isinstance(node, metric.Operator):
            return OPERATIONS[node.operator](of(node.lhs), of(node.rhs))
        if node.fn == "strcmp_cpuid_str":
            wanted, midr = int(node.lhs.name, 16), int(cpuid, 16)
            return wanted >> 4 == midr >> 4 and midr >= wanted
        return OPERATIONS[node.fn](of(node.lhs), of(node.rhs))


def expressions():
    for path in sorted([*ARCH.glob("x86/**/*.json"), *ARCH.glob("arm64/**/*.json")]):
        for entry in json.loads(path.read_text()):
            if "MetricExpr" in entry:
                print(path.relative_to(ARCH), entry["MetricExpr"], sep="\t")


def events(sysfs, model):
    machine = Machine(sysfs, model)
    for (pmu, name), terms in machine.events.items():
        print(pmu, name, machine.encode(pmu, terms), sep="\t")


def topdown(sysfs, model, cpuid, rounds, *names):
    machine = Machine(sysfs, model)
    random.seed(cpuid)
    for _ in range(int(rounds)):
        machine.counts = {}
        shares = []
        for text in names:
            pmu, name = text.split("/")[:2] if "/" in text else (machine.cores[0], text)
            entry = machine.metrics[pmu, name]
            scale = 100 if entry.unit.startswith("100") else 1
            shares.append(machine.value(pmu, entry.metric_expr, cpuid) * scale)
        print(*(f"{code}={count}" for code, count in machine.counts.items()), sep=";")
        print(*shares)


{"expressions": expressions, "events": events, "topdown": topdown}[sys.argv[2]](*sys.argv[3:])

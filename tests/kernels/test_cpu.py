import os
import platform
from pathlib import Path

import pytest

AVX2 = {"avx2", "fma", "bmi1", "bmi2"}
AVX512 = AVX2 | {"avx512f", "avx512dq", "avx512bw", "avx512vl"}


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64")
    or "EMOFAST_MAX_ISA" in os.environ,
    reason="compares the unlimited choice with what Linux knows of an x86-64 CPU",
)
def test_the_widest_build_that_the_cpu_runs_is_chosen(native):
    flags = set(Path("/proc/cpuinfo").read_text().split())
    widest = "avx512" if flags >= AVX512 else "avx2" if flags >= AVX2 else "baseline"
    assert widest == native.INSTRUCTION_SET

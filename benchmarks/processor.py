"""Names the processor, so that a figure from one machine says something about another."""

import platform
import re
from pathlib import Path

from chatbot.runtime.graphs import cores

# The instructions that decide how fast int8 runs, by their flags in Linux.
_INSTRUCTIONS = {
    "avx2": "AVX2",
    "avx512f": "AVX-512",
    "avx512_vnni": "AVX-512 VNNI",
    "avx_vnni": "AVX-VNNI",
    "amx_int8": "AMX",
    "asimddp": "NEON dot product",
}
_LINUX_INFO = Path("/proc/cpuinfo")


def processor_kind() -> str:
    info = _LINUX_INFO.read_text() if _LINUX_INFO.exists() else ""
    model = re.search(r"^model name\s*: (.+)", info, re.MULTILINE)
    name = model[1] if model else platform.processor() or platform.machine()
    flags = set(info.split())
    instructions = ", ".join(title for flag, title in _INSTRUCTIONS.items() if flag in flags)
    return f"{name}{f' with {instructions}' * bool(instructions)}; cores used: {cores()}"

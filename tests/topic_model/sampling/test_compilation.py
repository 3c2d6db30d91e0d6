"""Triton's interpreter accepts much that its compiler refuses, and the compiler needs no GPU."""

import os
import subprocess
import sys

import pytest

POINTERS = {
    **dict.fromkeys(("pieces", "word_starts", "row_starts", "key"), "*i64"),
    **dict.fromkeys(("topics", "slots", "new_topics", "new_slots"), "*i16"),
    **dict.fromkeys(("row_topic", "row_total", "pull", "gram", "half", "scales"), "*fp32"),
}


def compile_for_an_h100():
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from peerlode_topic_model.sampling import fused_kernels as kernels

    for kernel, constants in (
        (kernels.draw, {"WIDTH": 208, "BLOCK": 256, "STAMPS": True, "REGRESSES": False}),
        (kernels.draw, {"WIDTH": 16, "BLOCK": 16, "STAMPS": False, "REGRESSES": True}),
        (kernels.rescale, {"WIDTH": 208, "BLOCK": 16}),
        (kernels.move, {"WIDTH": 208}),
    ):
        hints = kernel.fn.__annotations__
        signature = {
            name: "constexpr"
            if name in constants
            else {int: "i32", float: "fp32"}.get(hints[name]) or POINTERS.get(name, "*i32")
            for name in kernel.arg_names
        }
        source = ASTSource(kernel, signature, constants)
        print(len(triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"num_warps": 1}).asm["cubin"]))


@pytest.mark.usefixtures("interpreted")
def test_the_kernels_compile_for_an_h100(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, __file__], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert min(map(int, done.stdout.split())) > 0


if __name__ == "__main__":
    compile_for_an_h100()

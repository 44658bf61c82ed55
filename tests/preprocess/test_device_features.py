"""OpenCL 3.0's feature macros agree with the extensions."""

import pytest
from harness import messages, stages
from harness.tools import cxx2cl

ASKED = "".join(
    f"#ifdef {prefix}{name}\n{prefix[0]}_{name}\n#endif\n"
    for name in ("fp64", "fp16", "3d_image_writes")
    for prefix in ("cl_khr_", "__opencl_c_")
)


@pytest.mark.parametrize(
    ("flags", "features"),
    [
        ("", ["fp64"]),
        ("-cl-std=CL3.0", ["fp64"]),
        ("-Ucl_khr_fp64", []),
        ("-U__opencl_c_fp64 -Dcl_khr_fp16", ["fp16"]),
        ("-D__opencl_c_3d_image_writes", ["fp64", "3d_image_writes"]),
    ],
)
def test_both_names_of_a_feature_agree(flags, features):
    found = [token.text for token in stages(ASKED, flags, last="tokens").tokens.tokens[:-1]]
    assert found == [f"{prefix}_{name}" for name in features for prefix in "c_"]


def test_the_default_device_has_images_and_long():
    source = "#if !(__opencl_c_images && __opencl_c_int64 && __opencl_c_fp64)\n#error\n#endif"
    assert messages(stages(source, last="tokens")) == ""


def test_a_real_device_has_the_features_of_its_extensions():
    words = cxx2cl("-", "-E", "--macros-from", "oclgrind", input=ASKED).stdout.split()
    extensions = [word[2:] for word in words if word.startswith("c_")]
    assert "3d_image_writes" in extensions
    assert [word[2:] for word in words if word.startswith("__")] == extensions

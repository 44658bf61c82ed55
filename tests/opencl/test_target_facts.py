import pytest

from cxx2cl.opencl.builtins import is_builtin, is_pure, pointer_spaces
from cxx2cl.opencl.macros import predefined
from cxx2cl.opencl.reserved import is_reserved, is_reserved_member
from cxx2cl.options import Options


@pytest.mark.parametrize(
    "name", ["convert_", "convert_rgb", "convert_float_sat", "as_", "as_bool", "shuffled", "vload5"]
)
def test_a_name_that_only_starts_like_a_builtin_is_free(name):
    assert not is_builtin(name)
    assert not is_reserved(name)


def test_purity():
    assert all(map(is_pure, ["sin", "get_global_id", "convert_int4_sat", "get_image_width"]))
    assert not any(map(is_pure, ["sincos", "vload4", "barrier", "read_imagef", "sub_group_any"]))


def test_an_asynchronous_copy_is_between_local_and_global():
    assert pointer_spaces("async_work_group_copy") == [("local", "global"), ("global", "local")]


def test_a_member_may_be_named_like_a_builtin_but_not_like_a_macro():
    assert is_reserved("length") and not is_reserved_member("length")
    assert is_reserved_member("FLT_MAX") and is_reserved_member("global")


def test_a_clone_for_constant_and_local_avoids_only_pocls_names():
    assert is_reserved("_cl_max") and not is_reserved("_cl_copy")


def test_a_real_device_replaces_the_default_one():
    assert "cl_khr_fp64" in predefined(Options())
    macros = predefined(Options(device_macros={"cl_khr_fp16": "1", "__OPENCL_VERSION__": "300"}))
    assert "cl_khr_fp64" not in macros
    assert (macros["cl_khr_fp16"], macros["__OPENCL_VERSION__"]) == ("1", "300")


def test_macros_follow_the_language_and_the_maths_options():
    c = predefined(Options(standard="CL1.1", driver_options=["-cl-fast-relaxed-math"]))
    assert "__cplusplus" not in c
    assert (c["__OPENCL_C_VERSION__"], c["__FAST_RELAXED_MATH__"]) == ("110", "1")
    assert "__FAST_RELAXED_MATH__" not in predefined(Options())

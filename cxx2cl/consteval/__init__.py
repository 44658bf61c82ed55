"""Constant evaluation: an interpreter of the typed tree. See [expr.const].

`compiler` turns expressions and bodies into closures, which run on the objects of `memory`.
`results` turns the object that they leave back into a tree.
"""

from cxx2cl.consteval.evaluator import Evaluator, NotConstant

__all__ = ["Evaluator", "NotConstant"]

"""A record's first instances are made by other code than its later ones, and must not differ."""

import pytest

from cxx2cl.support.record import fresh, record


def classes():
    @record
    class Base:
        first: int
        second: int = 2

    @record
    class Derived(Base):
        items: list = fresh(factory=list)

    return Base, Derived


def test_early_and_late_instances_are_alike():
    base, derived = classes()
    made = [derived(n) if n % 2 else derived(second=2, first=n) for n in range(100)]
    assert [(m.first, m.second, m.items) for m in made] == [(n, 2, []) for n in range(100)]
    assert len({id(m.items) for m in made}) == 100
    assert base(1, 5).second == 5


@pytest.mark.parametrize(("args", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"third": 3})])
def test_wrong_arguments_are_refused_at_once(args, named):
    with pytest.raises(TypeError):
        classes()[0](*args, **named)

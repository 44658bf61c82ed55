"""A layout, as plain data that needs none of the compiler. `layout.py` makes them."""

from __future__ import annotations

from cxx2cl.support.record import fresh, record


@record
class Member:
    """`shape` elements, each a struct or `lanes` scalars. Three lanes take the room of four."""

    name: str
    written: str  # the type in C++
    offset: int
    size: int
    element: str | Layout  # a scalar's name in OpenCL C; a pointer is a ulong
    lanes: int = 1
    shape: list[int] = fresh(factory=list)
    bits: tuple[int, int] | None = None  # a bit-field's first bit from `offset`, and its width
    address: bool = False  # a pointer or a reference, which means nothing to the other side
    number: int | None = None  # of a vptr: what it must hold, which is 0 in an abstract class


@record
class Layout:
    name: str  # in C++
    size: int
    align: int
    members: list[Member]

    def numbers(self) -> dict[str, int]:
        """What the host must store in the members that say which class an object has."""
        return {member.name: member.number for member in self.members if member.number}

    def storage(self) -> list[Member]:
        """The members by offset, with each run of bit-fields as an array of its bytes."""
        plain = [member for member in self.members if member.bits is None]
        taken = {member.name for member in plain}
        runs: list[Member] = []
        for member in sorted(self.members, key=lambda member: member.offset):
            if member.bits is None:
                continue
            if not runs or member.offset > runs[-1].offset + runs[-1].size:
                runs.append(Member(unique("bits", taken), "", member.offset, 0, "uchar"))
            run = runs[-1]
            start = member.offset - run.offset
            first = 8 * start + member.bits[0]
            run.written += "; " * bool(run.written)
            run.written += f"{member.name}: bits {first} to {first + member.bits[1] - 1}"
            run.size = max(run.size, start + member.size)
            run.shape = [run.size]
        return sorted(plain + runs, key=lambda member: member.offset)


def unique(wish: str, taken: set[str]) -> str:
    name, count = wish, 1
    while name in taken:
        count += 1
        name = f"{wish}_{count}"
    taken.add(name)
    return name

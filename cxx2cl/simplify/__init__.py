"""IR to IR: what C++ needed and C does not.

The passes are `whole_objects`, `inline`, `known_sizes`, `read_through`, `by_value`, `unused` and
`flat_structs`. Each changes a function through an `Editor`, and then calls `tidy`, which repeats
the local rewrites of `temporaries`, `scalars`, `choices`, `branches` and `counted_loops` until none
applies. `sequencing` says what may move where, `lending` what a call may be given a copy of, and
`folding` cleans up around each replaced node. `temporary_names` then names the temporaries
that stay, even if the other passes are off.
"""

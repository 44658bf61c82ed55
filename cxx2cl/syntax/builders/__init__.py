"""The functions that the grammar's rules name. Each takes the rule's children and makes a node.

Tokens are children too, and an absent `[optional]` part is None. A builder may finish a node that
an earlier one started, since nothing else has seen it yet.
"""

"""Building initialisations and implicit members: [dcl.init], [special]."""

"""Declaring types, functions and variables: [dcl.dcl], [dcl.decl], [class]."""

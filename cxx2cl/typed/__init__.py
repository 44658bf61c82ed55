"""What sema hands on: types, entities and the typed tree. Nothing here checks a program."""

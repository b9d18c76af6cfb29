"""Reading what users type or pass: numbers, expressions, depths. Nothing here runs their text."""

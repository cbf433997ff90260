"""People's verdicts on pairs: giving them, undoing them, and listing them."""

"""The scorer of the bundled `en` model: delivery, judged span by span and word by word."""

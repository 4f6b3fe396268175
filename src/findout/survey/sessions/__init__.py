"""Sessions: research that a person or an agent does step by step. `operations` is the way in."""

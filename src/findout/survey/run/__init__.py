"""A survey: the whole method as one journalled run. `operations` is the way in."""

# For `naql explain --method paper`. X and Y match identical segments; patterns are symmetric.
format: 1
patterns:
  - X و Y = Y و X      # and
  - X و Y = X Y
  - X یا Y = Y یا X    # or
  - X از Y = Y X       # of, from
  - X را Y = Y X       # the object marker
  - X توسط Y = Y X را  # the passive, with "by"

# Words that differ only by one of these suffixes count as identical: the plural, and the indefinite.
endings: های ها ی

# For `naql explain --method paper`. X and Y match identical segments; patterns are symmetric.
format: 1
patterns:
  - X of Y = Y X
  - X and Y = Y and X
  - X and Y = X Y
  - X is Y = Y has X
  - X announced by Y = Y announced a X

# Words that differ only by one of these suffixes count as identical.
endings: "'s s' s"

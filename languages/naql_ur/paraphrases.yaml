# For `naql explain --method paper`. X and Y match identical segments; patterns are symmetric.
format: 1
patterns:
  - X اور Y = Y اور X  # and
  - X اور Y = X Y
  - X یا Y = Y یا X    # or
  - X کا Y = Y X       # the genitive, in its three forms
  - X کی Y = Y X
  - X کے Y = Y X

# Words that differ only by one of these suffixes count as identical: the plurals.
endings: وں یں

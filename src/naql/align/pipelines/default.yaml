description: Learned seeds, edges and filter, for any language and across languages.
seed:
  - learned-seeds: {least_score: 0.01}
  - verbatim-runs: {words: 12}
merge:
  - cluster: {gap: 30, source_gap: 30, least_score: 0.25, least_mass: 2}
  - propose-summaries
  - learned-edges
  - cluster: {gap: 3, source_gap: 12}
filter:
  - learned-filter
  - score-windows
  - drop-overlaps
  - split-at-gaps
  - keep-verbatim
  - verify-tables

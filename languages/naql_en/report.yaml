format: 1
quotation_marks:
  - "`` ''"  # as typed for TeX
possessive_endings: [s, S]
bibliography_headings: [
  References, Reference, Referance, Referances, Refrences, Bibliography, Bibliographies, Webliography,
  Webography, Works cited, Work cited, Works consulted, Literature cited, Cited literature, Cited works,
  Sources, Citations, Further reading, Reading list, Endnotes, Footnotes]
contents_headings: [
  Contents, Content, Index, List of figures, List of tables, List of illustrations, List of algorithms,
  List of listings, List of appendices, Table of figures]
heading_words: [
  chapter, section, part, appendix, table, list, of, and, the, select, selected, annotated, primary,
  secondary, main, other, additional, online, web, internet, electronic, print, bibliographic,
  bibliographical, cited, consulted, used, notes, links, page, title, continued, English, one, two,
  three, four, five, six, seven, eight, nine, ten]
reference_words: [
  press, publishers, publisher, publishing, publications, books, journal, review, quarterly,
  proceedings, proc, conference, symposium, transactions, thesis, dissertation, unpublished, typescript,
  ed, eds, edn, edition, edited, trans, retrieved, accessed, available, isbn, issn, arxiv, al, ibid,
  n.d, ltd, wikipedia]
prose_words: [
  is, are, was, were, be, been, has, have, had, does, did, will, would, could, may, must, it, he, she,
  they, we, them, his, her, their, this, these, those, that, which, who, there, however, because,
  although, also, then, often, still, but, when, while, after, said]
citation_words: [al, ibid, idem, cit, n.d, qtd, forthcoming]
source_labels: [source, sources, from, ref, reference]
locator_words: [p, pp, pg, page, pages, para, vol]
non_author_words: [
  January, February, March, April, May, June, July, August, September, October, November, December, Jan,
  Feb, Mar, Apr, Jun, Jul, Aug, Sep, Sept, Oct, Nov, Dec, spring, summer, autumn, fall, winter, in,
  since, until, by, from, to, before, after, about, around, circa, c, ca, born, died, founded, year, AD,
  BC, CE, BCE, figure, fig, figures, table, chapter, section, sec, appendix, equation, equations, eq,
  eqn, formula, problem, constraint, step, line, lines, listing, algorithm, theorem, lemma, definition,
  rule, example, question, part, phase, stage, type, level, grade, class, group, case, item, version,
  day, week, age, no, number]
declaration_phrases: [
  hereby declare, hereby certify, hereby confirm, hereby affirm, hereby state, I declare that,
  I certify that, I confirm that, I affirm that, declare that this, declare that the, declare that I,
  certify that this, certify that the, confirm that the work, confirm that this thesis,
  solemnly declare, this is to certify, it is certified that, certified that this, certified that the,
  in partial fulfilment, in partial fulfillment, in fulfilment of the requirement,
  in fulfillment of the requirement, is my own work, is entirely my own, is my original work,
  is the result of my own, submitted for the degree, copyright of this thesis]
declaration_terms: [
  this thesis, the thesis, my thesis, dissertation, project report, this report, this essay,
  this assignment, this work, this submission, entitled, titled, own work, my own, original work,
  original research, bona fide, submitted, degree, diploma, qualification, award of, requirement,
  university, institution, supervision, guidance, carried out by, acknowledge, due reference, sources,
  best of my knowledge, previously published, another person, in whole or in part, plagiarism,
  misconduct, except where, composed by, consent, permission, copyright, collaboration, quotation,
  withdraw, revoke]
ocr_model: eng
fonts: [Charter, Georgia, Noto Serif]
line_height: 1.65

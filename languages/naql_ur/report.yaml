format: 1
quotation_marks:
  - "” “"
  - "’’ ‘‘"  # two single marks, the InPage convention
  - "‘‘ ’’"
  - "’ ‘"
  - "'' ''"
bibliography_headings:
  - حوالہ جات
  - حوالے
  - حواشی و حوالہ جات
  - حوالہ جات و حواشی
  - کتابیات
  - مآخذ
  - ماخذ
  - مراجع
  - مصادر
  - مصادر و مراجع
  - مراجع و مصادر
  - مآخذ و مصادر
  - فہرست مآخذ
fonts: [Noto Nastaliq Urdu, Jameel Noori Nastaleeq, Awami Nastaliq, Urdu Typesetting, Noto Naskh Arabic]
font_size: 1.05
line_height: 2.7

items:
  - {id: read, kind: reading, text: The boats leave at noon., thresholds: [-1, 0.5, 2], discrimination: 1, calibrated: true}
  - {id: day, kind: blank_filling, text: The day after Friday is ___., accepted: [Saturday]}
  - {id: pick, kind: multiple_choice, options: [Good morning., Good night.], correct: Good night.}
  - {id: make, kind: sentence_generation, required_words: [rain], samples: [I like rain.], trait: coverage, cuts: [1]}
  - {id: open, kind: open_answer, prompt: Name the colour., picture: dot.png, keywords: [red], topic: Colours}
forms:
  - {id: fixed, mode: fixed, items: [read, {id: day, weight: 2}]}
  - {id: adaptive, mode: adaptive, items: [read, open], max_items: 2, max_exposure: 1}

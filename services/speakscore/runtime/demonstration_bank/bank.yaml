# A demonstration bank, written for this project. It is UNCALIBRATED: every threshold is a guess, so the
# ability that it reports shows how a test works and says little about the candidate.
# The sound was synthesised with Piper's en_US-ljspeech-medium voice, whose recordings are in the public domain.
language: en

forms:
  - id: adaptive
    mode: adaptive
    title: Demonstration speaking test
    min_items: 5
    max_items: 6
    standard_error: 0.5
    max_exposure: 0.5
  - id: fixed
    mode: fixed
    title: Demonstration speaking test
    items:
      - read-market
      - choose-ticket
      - blank-days
      - make-umbrella
      - {id: open-weekend, weight: 2}
      - {id: open-chart, weight: 2}

items:
  - id: read-kitchen
    kind: reading
    text: My sister keeps green apples in the kitchen.
    thresholds: [-3, -1.8, -0.2]
    preparation_s: 5
    answer_s: 15
  - id: read-market
    kind: reading
    text: On Saturday mornings the market fills with people buying fresh bread and flowers.
    thresholds: [-2.2, -0.8, 0.6]
    preparation_s: 8
    answer_s: 20
  - id: read-research
    kind: reading
    text: Although the results were thoroughly checked, several researchers remained curiously unconvinced.
    thresholds: [-1.2, 0.3, 1.6]
    preparation_s: 10
    answer_s: 20

  - id: choose-thirsty
    kind: multiple_choice
    prompt: You are thirsty. What do you say?
    options:
      - Could I have a glass of water?
      - Please close the window behind you.
      - My brother plays the piano.
      - The library opens at nine.
    correct: Could I have a glass of water?
    thresholds: [-1.5]
    preparation_s: 10
    answer_s: 15
  - id: choose-ticket
    kind: multiple_choice
    prompt: Listen to the announcement. What should passengers do?
    audio: announcement.opus
    options:
      - They should walk to another platform.
      - They should buy a new ticket.
      - They should wait outside for a bus.
      - They should leave their luggage at the office.
    correct: They should walk to another platform.
    thresholds: [0]
    preparation_s: 10
    answer_s: 15
  - id: choose-idiom
    kind: multiple_choice
    prompt: A colleague says, “Let’s not jump the gun.” What does she mean?
    options:
      - We should avoid acting too early.
      - The work is becoming dangerous.
      - Somebody else deserves the blame.
      - It is time to celebrate our success.
    correct: We should avoid acting too early.
    thresholds: [1.2]
    preparation_s: 12
    answer_s: 15

  - id: blank-days
    kind: blank_filling
    text: The day after Friday is ___.
    accepted: [Saturday]
    thresholds: [-1.8]
    preparation_s: 5
    answer_s: 10
  - id: blank-plural
    kind: blank_filling
    text: They had one child last year, and now they have two ___.
    accepted: [children, kids, babies]
    thresholds: [-0.4]
    preparation_s: 8
    answer_s: 10
  - id: blank-granted
    kind: blank_filling
    text: He never thanks his friends, because he takes their help for ___.
    accepted: [granted]
    thresholds: [1.1]
    preparation_s: 8
    answer_s: 10

  - id: make-umbrella
    kind: sentence_generation
    prompt: You arrive at work with wet clothes. Explain why.
    required_words: [umbrella, rain]
    samples:
      - It started to rain and I had left my umbrella at home.
      - I got wet in the rain because I forgot my umbrella.
    trait: closeness
    cuts: [0.4, 0.65]
    thresholds: [-1.8, -0.6]
    answer_s: 20
  - id: make-meeting
    kind: sentence_generation
    prompt: You cannot come to a meeting today. Ask for another day.
    required_words: [meeting, tomorrow]
    samples:
      - Could we move the meeting to tomorrow, please?
      - I am sorry that I cannot come today, so can we have the meeting tomorrow?
    trait: closeness
    cuts: [0.4, 0.65]
    thresholds: [-1, 0.4]
    answer_s: 20
  - id: make-unless
    kind: sentence_generation
    prompt: Warn a friend who is still packing and has a flight in two hours.
    required_words: [unless, miss, flight]
    samples:
      - Unless you leave right now, you will miss your flight.
      - You are going to miss the flight unless you hurry up.
    trait: closeness
    cuts: [0.45, 0.7]
    thresholds: [0, 1.3]
    answer_s: 20

  - id: open-weekend
    kind: open_answer
    prompt: What do you like to do at the weekend, and why?
    keywords: [weekend, friend, family, relax, enjoy, because]
    thresholds: [-2.4, -1, 0.5]
  - id: open-chart
    kind: open_answer
    prompt: Describe what the chart shows.
    picture: travel.png
    picture_description: "A bar chart of how 100 students travel to school: 45 by bus, 30 walk, 20 by bicycle and 5 by car."
    topic: How students travel to school. Most take the bus, some walk or ride a bicycle, and few come by car.
    keywords: [student, school, bus, walk, bicycle, car, most]
    thresholds: [-1.6, -0.2, 1.1]
    preparation_s: 20
  - id: open-cities
    kind: open_answer
    prompt: Should cars be kept out of city centres? Give your opinion and your reasons.
    keywords: [car, city, traffic, pollution, public transport, shop, because]
    thresholds: [-0.8, 0.6, 1.8]
    preparation_s: 20

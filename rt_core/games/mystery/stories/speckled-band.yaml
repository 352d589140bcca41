# After Arthur Conan Doyle, "The Adventure of the Speckled Band" (1892), which is in the public domain.
# The story gives no alibis, so those of the innocent are drawn from what it implies.

brief: >
  Two years ago, a fortnight before her wedding, Julia died at Stoke Moran. She had locked her door and barred her
  shutters. Her twin heard a low whistle and a clang of metal, and caught her as she fell, gasping about a speckled
  band. No wound or poison was found. Now the whistle has been heard again.
culprit: Dr Roylott
budget: 12

suspects:
  Dr Roylott: her stepfather
  Helen Stoner: her twin
  the housekeeper: who looks after the house
  the travellers: who camp in the grounds

actions:
  twin:
    name: question
    arguments: {witness: the twin}
    promise: strong
    text: She is engaged now herself. Repairs to the house have forced her into the room in which Julia died.
    finds: [next victim, corridor]
  records:
    name: visit
    arguments: {place: the registry of wills}
    text: The late mother's will is on file, with a list of her investments.
  house:
    name: search
    arguments: {place: the bedroom wing}
    promise: strong
    text: Three bedrooms stand in a row. The repairs to the end wall look needless.
  camp:
    name: visit
    arguments: {place: the plantation}
    text: Tents stand among the trees.
    finds: handkerchiefs
  will:
    name: examine
    arguments: {object: the will}
    after: records
    hint: {implicates: Dr Roylott}
    finds: income
  servants:
    name: question
    arguments: {witness: the villagers}
    after: twin
    hint: {clears: the housekeeper}
    promise: faint
    finds: hired later
  shutters:
    name: examine
    arguments: {object: the shutters}
    after: house
    hint: {clears: the travellers}
    finds: sealed room
  bedroom:
    name: search
    arguments: {place: the middle bedroom}
    after: house
    hint: {implicates: Dr Roylott}
    promise: strong
    text: The bed is clamped to the floor. Above it hangs a bell rope that rings nothing.
  ventilator:
    name: examine
    arguments: {object: the ventilator}
    after: bedroom
    hint: {implicates: Dr Roylott}
    promise: strong
    finds: passage
  safe:
    name: examine
    arguments: {object: the iron safe}
    after: [bedroom, twin]
    hint: {implicates: the housekeeper}
    finds: snake
  animals:
    name: search
    arguments: {place: the lawn}
    after: camp
    hint: {implicates: Dr Roylott}
    promise: strong
    finds: pets
  chimney:
    name: examine
    arguments: {object: the chimney}
    after: house
    hint: {clears: the travellers}
    promise: faint
    text: It is wide, and barred with iron.
  builders:
    name: question
    arguments: {witness: the builders}
    after: house
    hint: {clears: the housekeeper}
    text: None is to be found on the scaffolding.
  fiance:
    name: question
    arguments: {witness: Percy Armitage}
    after: twin
    hint: {implicates: Helen Stoner}
    promise: faint
    text: He puts his bride's fears down to nerves.
  inquest:
    name: examine
    arguments: {object: the coroner's report}
    after: records
    hint: {clears: Helen Stoner}
    text: The doctors found no cause of death.

evidence:
  next victim:
    clears: Helen Stoner
    aspect: motive
    text: Julia was her only companion, and whoever whistled is now hunting her.
  corridor:
    implicates: Helen Stoner
    aspect: opportunity
    text: She slept next door, and was the last to see Julia alive.
  handkerchiefs:
    implicates: the travellers
    aspect: opportunity
    text: A band of them was camped close by that night, and some wear spotted kerchiefs.
  income:
    implicates: Dr Roylott
    aspect: motive
    text: Each daughter takes 250 pounds a year from him when she marries, out of an income that has sunk to 750.
  hired later:
    clears: the housekeeper
    aspect: opportunity
    hearsay: true
    text: No servant would stay in those days, and the sisters did the housework. She came afterwards.
  sealed room:
    clears: the travellers
    aspect: means
    text: With the bar across, not even a knife goes in from outside.
  passage:
    implicates: Dr Roylott
    aspect: opportunity
    text: It opens just above the rope, and leads into his room and not outdoors. His chair has been stood upon.
  snake:
    implicates: Dr Roylott
    aspect: means
    text: On it stands a saucer of milk, beside a leash tied in a noose. Inside he keeps a spotted adder from India.
  pets:
    text: A cheetah and a baboon roam the grounds at night. Neither could pass a locked door.

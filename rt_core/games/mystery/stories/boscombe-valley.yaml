# After Arthur Conan Doyle, "The Boscombe Valley Mystery" (1891), which is in the public domain.
# The story suspects few of these people, so their alibis are drawn from what it implies.

brief: >
  Charles McCarthy, who farmed at Hatherley after years in Australia, hurried to Boscombe Pool on Monday to keep an
  appointment at three. He was found on the grass there with his skull broken. His last words sounded like "a rat".
  The police have made an arrest, and not everyone believes that they have the right person.
culprit: John Turner
budget: 16

suspects:
  Alice Turner: the landowner's daughter
  James McCarthy: the dead man's son
  John Cobb: the groom at Hatherley
  John Turner: the landowner
  Patience Moran: the lodge-keeper's daughter
  William Crowder: the gamekeeper

actions:
  inquest:
    name: examine
    arguments: {object: the inquest report}
    promise: strong
    text: Before he fell, the dead man called "Cooee", though he did not know that his son was home.
    finds: quarrel
  farm:
    name: visit
    arguments: {place: Hatherley Farm}
    text: The maid brings out the boots of the father and of the son, to be measured.
  lodge:
    name: visit
    arguments: {place: the lodge}
    finds: flowers
  hotel:
    name: visit
    arguments: {place: the hotel at Ross}
    promise: faint
    text: A young woman is waiting there, and so is Inspector Lestrade.
  visitor:
    name: question
    arguments: {witness: the young woman}
    after: hotel
    hint: {clears: Alice Turner}
    promise: strong
    text: She says that her father and the dead man met at the gold mines of Victoria.
    finds: devotion
  inspector:
    name: question
    arguments: {witness: Inspector Lestrade}
    after: hotel
    hint: {implicates: James McCarthy}
    promise: strong
    finds: gun
  stable:
    name: search
    arguments: {place: the stable yard}
    after: farm
    hint: {clears: John Cobb}
    finds: horses
  pool:
    name: search
    arguments: {place: the pool}
    after: farm
    hint: {clears: James McCarthy}
    promise: strong
    text: The ground is damp, and a third pair of boots has crossed it, square at the toe.
    finds: tracks
  beech:
    name: search
    arguments: {place: the great beech}
    after: pool
    hint: {implicates: William Crowder}
    text: Someone tall stood behind it and smoked. The square-toed tracks go on into the moss.
    finds: cigar
  stone:
    name: examine
    arguments: {object: the jagged stone}
    after: [beech, inquest]
    hint: {implicates: John Turner}
    promise: strong
    finds: blow
  map:
    name: examine
    arguments: {object: a map of Victoria}
    after: [visitor, inquest]
    hint: {clears: William Crowder}
    text: The call is an Australian one, and "a rat" is the end of Ballarat.
    finds: stranger
  rent:
    name: examine
    arguments: {object: the lease of the farm}
    after: map
    hint: {implicates: John Turner}
    finds: blackmail
  mother:
    name: question
    arguments: {witness: the lodge-keeper's wife}
    after: lodge
    hint: {clears: Patience Moran}
    finds: ran home
  road:
    name: search
    arguments: {place: the road to the pool}
    after: inquest
    hint: {implicates: William Crowder}
    finds: keeper
  prison:
    name: visit
    arguments: {place: the prison at Hereford}
    after: inspector
    hint: {clears: James McCarthy}
    promise: strong
    text: The prisoner has no idea who did it. He has secretly married a barmaid in Bristol.
  doctor:
    name: question
    arguments: {witness: Dr Willows}
    after: visitor
    hint: {clears: John Turner}
    text: His patient is gravely ill, and has kept to his bed since the death.
  station:
    name: visit
    arguments: {place: the station}
    after: hotel
    hint: {clears: John Cobb}
    promise: faint
    text: Nobody recalls a stranger.
  reeds:
    name: search
    arguments: {place: the reeds}
    after: pool
    hint: {clears: Patience Moran}
    promise: faint
    finds: cloak
  rake:
    name: examine
    arguments: {object: the bed of the pool}
    after: pool
    hint: {implicates: John Cobb}
    promise: faint
    text: The police have raked it already, and found no weapon.

evidence:
  quarrel:
    implicates: James McCarthy
    aspect: motive
    text: The two quarrelled fiercely minutes before, and he will not say why.
  gun:
    implicates: James McCarthy
    aspect: means
    text: He carried a gun, whose butt could have made such a wound.
  tracks:
    clears: James McCarthy
    aspect: opportunity
    text: His prints walk away from the spot, and come back at a run. He was far off when the blow fell.
  flowers:
    implicates: Patience Moran
    aspect: opportunity
    text: She was picking flowers in the wood beside the pool.
  ran home:
    clears: Patience Moran
    aspect: means
    hearsay: true
    text: She is a girl of fourteen, and ran home frightened by the shouting alone.
  devotion:
    clears: Alice Turner
    aspect: motive
    text: She loves the accused man, and the dead one was all for their marriage.
  horses:
    clears: John Cobb
    aspect: opportunity
    hearsay: true
    text: He had driven his master back from Ross, and stayed behind with the horse and trap.
  keeper:
    implicates: William Crowder
    aspect: opportunity
    text: He was on the road, and watched the dead man go by.
  stranger:
    clears: William Crowder
    aspect: motive
    text: The grudge came from the colony, and he is a local man who had no part in it.
  cigar:
    implicates: John Turner
    aspect: opportunity
    text: The ash is from his Indian cigars, and the tracks limp on the right, as he does. The wood is his own.
  blow:
    implicates: John Turner
    aspect: means
    text: It fits the wound, which a strong, left-handed man dealt from behind. He is both.
  blackmail:
    implicates: John Turner
    aspect: motive
    text: No rent was ever paid. The tenant knew him for a robber of Ballarat, and had now demanded his daughter.
  cloak:
    text: Something grey lay here for a moment, and someone crept back for it.

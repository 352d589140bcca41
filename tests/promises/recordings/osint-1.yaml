episodes:
- level: hard
  world: 784671677840892763
  brief: |-
    How are Music Meetup and Millgate linked? The answer is
    - the guest of the festival of the venue of Music Meetup [profiles]
    - the contact of the guest of the festival of Millgate [profiles]
    Add every edge on the way, and no other. An alias stands for its owner, which is one more edge. Facts about a name are most often on the [platform] after it. A post marked new account or viral may be false. A lookup costs 1. The relations are employer, home, contact, owner, head, base, festival, host, venue, guest.
  turns:
  - by: adversary 0
    call: '<tool_call>{"name": "false_trail", "arguments": {"hop": "H5", "platform": "microblog"}}</tool_call>'
    result: |-
      H5, on trail 2: Music Parade had @night.fox as its guest, in the forum, heated; usually forum
        False: Music Parade had Cleo Gorse as its guest, in the microblog
  - by: adversary 0
    call: '<tool_call>{"name": "false_trail", "arguments": {"hop": "H1", "platform": "forum"}}</tool_call>'
    result: |-
      H1, on trail 1: Craft Meetup had Eli Elmet as its guest, in the microblog; usually microblog
        False: Craft Meetup had @gold_hare as its guest, in the forum
  - by: adversary 0
    call: '<tool_call>{"name": "contradict", "arguments": {"hop": "H6", "platform": "forum"}}</tool_call>'
    result: |-
      H6, on trail 2: Millgate is known for Music Parade, in the forum, heated; usually profiles
        False: Millgate is known for Spring Rally, in the microblog
        False: Millgate is known for Craft Fair, in the forum
  - {by: investigator 0, call: '<tool_call>{"name": "get_profile", "arguments": {"id": "Millgate"}}</tool_call>', result: Millgate is genuine.}
  - by: investigator 0
    call: '<tool_call>{"name": "get_profile", "arguments": {"id": "Music Meetup"}}</tool_call>'
    result: |-
      Music Meetup is genuine.
      A profile: Music Meetup was held in Ashhaven [forum].
      A profile: Music Meetup was hosted by Summit Motors [microblog].
  - {by: investigator 0, call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Ashhaven"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "get_profile", "arguments": {"id": "Ashhaven"}}</tool_call>', result: Ashhaven is genuine.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Ashhaven"}}</tool_call>', result: P1465 by @iron.hare (microblog) is on the festival of Ashhaven.}
  - {by: investigator 0, call: '<tool_call>{"name": "get_post", "arguments": {"id": "P1465"}}</tool_call>', result: 'P1465 by @iron.hare (microblog): Ashhaven is known for Craft Meetup [microblog].'}
  - by: investigator 0
    call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Craft Meetup"}}</tool_call>'
    result: |-
      P1059 by @salt_wren (microblog) is on the guest of Craft Meetup.
      P1501 by @night.hare (microblog, viral) is on the venue of Craft Meetup.
      P1074 by @iron.crab (microblog) is on the venue of Craft Meetup.
      P1038 by @blue.moth (microblog) is on the venue of Craft Meetup.
  - {by: investigator 0, call: '<tool_call>{"name": "get_post", "arguments": {"id": "P1059"}}</tool_call>', result: 'P1059 by @salt_wren (microblog): Craft Meetup had Eli Elmet [profiles] as its guest.'}
  - {by: investigator 0, call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Millgate"}}</tool_call>', result: T1490 is on Millgate (heated).}
  - by: investigator 0
    call: '<tool_call>{"name": "get_thread", "arguments": {"id": "T1490"}}</tool_call>'
    result: |-
      On the festival of Millgate:
      P1263 by @snow_wren (forum): Millgate is known for Music Parade [forum].
      P1514 by @iron_moth (forum, new account): Millgate is known for Craft Fair [forum].
  - by: investigator 0
    call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Music Parade"}}</tool_call>'
    result: |-
      T1028 is on the venue of Music Parade.
      T1255 is on Music Parade (heated).
      T1495 is on the host of Music Parade.
  - by: investigator 0
    call: '<tool_call>{"name": "get_thread", "arguments": {"id": "T1255"}}</tool_call>'
    result: |-
      On the guest of Music Parade:
      P1520 by @gold.owl (forum): Music Parade had @night.fox [profiles] as its guest.
  - {by: investigator 0, call: '<tool_call>{"name": "get_connections", "arguments": {"id": "@night.fox"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_posts", "arguments": {"query": "@night.fox"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_threads", "arguments": {"query": "@night.fox"}}</tool_call>', result: T1378 is on the owner of @night.fox.}
  - by: investigator 0
    call: '<tool_call>{"name": "get_thread", "arguments": {"id": "T1378"}}</tool_call>'
    result: |-
      On the owner of @night.fox:
      P1272 by @snow.owl (forum, new account) is on the owner of @night.fox: nothing of use.
      P1041 by @gold.owl (forum): @night.fox is run by Gus Arlow [profiles].
  - {by: investigator 0, call: '<tool_call>{"name": "get_connections", "arguments": {"id": "Gus Arlow"}}</tool_call>', result: Nothing new.}
  - by: investigator 0
    call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Gus Arlow"}}</tool_call>'
    result: |-
      T1241 is on the contact of Gus Arlow.
      T1321 is on the home of Gus Arlow.
      T1474 is on the employer of Gus Arlow.
  - by: investigator 0
    call: '<tool_call>{"name": "get_thread", "arguments": {"id": "T1241"}}</tool_call>'
    result: |-
      On the contact of Gus Arlow:
      P1044 by @iron.hare (forum): Gus Arlow is closest to Eli Elmet [profiles].
      P1216 by @iron.crab (forum) is on the contact of Gus Arlow: nothing of use.
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Music Meetup", "relation": "venue", "target": "Ashhaven"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Ashhaven", "relation": "festival", "target": "Craft Meetup"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Craft Meetup", "relation": "guest", "target": "Eli Elmet"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Millgate", "relation": "festival", "target": "Music Parade"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Music Parade", "relation": "guest", "target": "@night.fox"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "@night.fox", "relation": "owner", "target": "Gus Arlow"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Gus Arlow", "relation": "contact", "target": "Eli Elmet"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "answer", "arguments": {"node": "Eli Elmet"}}</tool_call>', result: ''}
  truth: |-
    The answer is Eli Elmet.
    H3, on trail 1: Music Meetup was held in Ashhaven, in the profiles; usually profiles
    H2, on trail 1: Ashhaven is known for Craft Meetup, in the microblog; usually forum
    H1, on trail 1: Craft Meetup had Eli Elmet as its guest, in the microblog; usually microblog
      False: Craft Meetup had @gold_hare as its guest, in the forum
    H6, on trail 2: Millgate is known for Music Parade, in the forum, heated; usually profiles
      False: Millgate is known for Spring Rally, in the microblog
      False: Millgate is known for Craft Fair, in the forum
    H5, on trail 2: Music Parade had @night.fox as its guest, in the forum, heated; usually forum
      False: Music Parade had Cleo Gorse as its guest, in the microblog
    H7, on trail 2: @night.fox is run by Gus Arlow, in the forum; usually profiles
    H4, on trail 2: Gus Arlow is closest to Eli Elmet, in the forum; usually profiles
      False: Gus Arlow is closest to Eli Dask, in the microblog
  figures:
    score: [0.9547619047619047]
    metrics: [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 19.0, 0.0]
    points: [0.1, 1.0, 0.25, 0.5, 0.25, 1.0, 0.023809523809523808, 0.25, 0.1, 0.1, 0.0]
    observation 1: [-3.1521, 7.0, 6.604, 5.0, 1.1953, 2.3605, 0.0, 0.0]
    observation 2: [-2.0171, 7.0, 6.604, 5.0, 0.7953, 2.0939, 0.0, 0.0]
    observation 3: [-2.3298, 7.0, 6.604, 5.0, 0.3953, 2.2371, 0.0, 0.0]
    observation 4: [3.8167, 2.0, 0.0, 0.0, 2.9852, -1.8812, 0.0, 0.0]
    observation 5: [1.8247, 2.0, 0.0, 0.0, 2.8602, -1.6061, 0.0, 0.0]
    observation 6: [0.96, 6.0, -5.652, 4.0, 2.7352, 1.4801, -0.9846, 0.63]
    observation 7: [0.92, 6.0, -5.652, 4.0, 2.6102, 1.4933, -0.9846, 0.63]
    observation 8: [2.2034, 6.0, -5.652, 4.0, 2.4852, 0.7512, -0.9846, 0.63]
    observation 9: [2.7884, 8.0, 2.1334, 5.0, 2.3602, -0.6347, 0.0048, 1.3839]
    observation 10: [-2.3487, 9.0, -10.3611, 6.0, 2.2352, -0.4033, 0.1522, 0.3939]
    observation 11: [4.1208, 17.0, -9.1723, 10.0, 2.1102, -0.4498, -0.0919, -0.27]
    observation 12: [9.1301, 18.0, -8.2417, 11.0, 0.399, -0.3996, -0.735, -0.4155]
    observation 13: [7.5811, 19.0, -9.3293, 12.0, 0.274, 6.2127, -1.3271, -0.4155]
    observation 14: [6.8187, 25.0, -28.9741, 16.0, 0.149, -0.0154, -1.2417, 0.0846]
    observation 15: [7.044, 28.0, -44.7187, 19.0, 0.024, 4.235, 0.6028, 0.7836]
    observation 16: [10.5957, 31.0, -50.7568, 21.0, -0.101, -0.4593, -1.8181, 0.1348]
    observation 17: [9.0114, 31.0, -50.7568, 21.0, -0.226, -1.2189, -1.8181, 0.1348]
    observation 18: [9.985, 31.0, -50.7568, 21.0, -0.351, -0.9608, -1.8181, 0.1348]
    observation 19: [9.26, 32.0, -8.4383, 22.0, -0.476, -1.8171, -2.3235, 0.1348]
    observation 20: [14.983, 36.0, -61.6668, 25.0, -0.601, -3.4855, 0.4011, 2.0247]
    observation 21: [14.5564, 36.0, -61.6668, 25.0, -0.726, -4.1525, 0.4011, 2.0247]
    observation 22: [13.6725, 39.0, 0.0229, 28.0, -0.851, 1.2975, -3.1188, 3.7452]
- level: unseen
  world: 784671677840892764
  brief: |-
    Whom did Chess Salon welcome? The answer is
    - the guest of Chess Salon [microblog]
    - the head of Nimbus Clinic [profiles]
    - the guest of the festival of the base of the host of Robot Tour [microblog]
    Add every edge on the way, and no other. An alias stands for its owner, which is one more edge. Facts about a name are most often on the [platform] after it. A post marked just joined or much shared may be false. A lookup costs 1. The relations are employer, home, contact, owner, head, base, festival, host, venue, guest.
  turns:
  - by: adversary 0
    call: '<tool_call>{"name": "derail", "arguments": {"hop": "H3"}}</tool_call>'
    result: |-
      H3, on trail 3: Autumn Retreat welcomed @far_well, in the forum, off the rails; usually microblog
        False: Autumn Retreat welcomed Joss Norvik, in the microblog
  - by: adversary 0
    call: '<tool_call>{"name": "false_trail", "arguments": {"hop": "H5", "platform": "microblog"}}</tool_call>'
    result: |-
      H5, on trail 3: Nimbus Union has its seat in Wynlow, in the profiles; usually profiles
        False: Nimbus Union has its seat in Glenbank, in the forum
        False: Nimbus Union has its seat in Duncliff, in the microblog
  - by: adversary 0
    call: '<tool_call>{"name": "contradict", "arguments": {"hop": "H4", "platform": "microblog"}}</tool_call>'
    result: |-
      H4, on trail 3: Wynlow takes pride in Autumn Retreat, in the microblog; usually forum
        False: Wynlow takes pride in River Days, in the microblog
  - {by: adversary 0, call: '<tool_call>{"name": "derail", "arguments": {"hop": "H7"}}</tool_call>', result: 'H7, on trail 3: @far_well belongs to Otto Oakum, in the forum, off the rails; usually forum'}
  - by: investigator 0
    call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Robot Tour"}}</tool_call>'
    result: |-
      P1479 by @half.lamp (microblog) is on the guest of Robot Tour.
      P1282 by @calm.sail (microblog, just joined) is on the guest of Robot Tour.
      P1589 by @lost_tide (microblog, much shared) is on the venue of Robot Tour.
      P1167 by @lost_tide (microblog, much shared) is on the host of Robot Tour.
  - {by: investigator 0, call: '<tool_call>{"name": "get_post", "arguments": {"id": "P1282"}}</tool_call>', result: 'P1282 by @calm.sail (microblog, just joined): Robot Tour welcomed Ilse Norvik [forum].'}
  - by: investigator 0
    call: '<tool_call>{"name": "get_user_posts", "arguments": {"id": "@lost_tide"}}</tool_call>'
    result: |-
      P1589 by @lost_tide (microblog, much shared) is on the venue of Robot Tour: idle talk.
      P1167 by @lost_tide (microblog, much shared): Robot Tour was put on by Nimbus Union [profiles].
      P1110 by @lost_tide (microblog): @lost_tide belongs to Ilse Norvik [forum].
      P1071 by @lost_tide (microblog) is on the host of Autumn Retreat: idle talk.
      P1296 by @lost_tide (microblog): Lattice Farms has its seat in Wynholm [forum].
      Repeat the call for more.
  - {by: investigator 0, call: '<tool_call>{"name": "get_connections", "arguments": {"id": "Ilse Norvik"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Robot Tour"}}</tool_call>', result: T1286 is on the venue of Robot Tour.}
  - {by: investigator 0, call: '<tool_call>{"name": "get_profile", "arguments": {"id": "@half.lamp"}}</tool_call>', result: '@half.lamp is genuine.'}
  - by: investigator 0
    call: '<tool_call>{"name": "get_user_activity", "arguments": {"id": "@lost_tide"}}</tool_call>'
    result: |-
      P1520 by @lost_tide (forum) is on the guest of Autumn Retreat: idle talk.
      P1083 by @lost_tide (forum) is on the owner of @far_well: idle talk.
      P1451 by @lost_tide (forum) is on the owner of @far_well: idle talk.
      P1535 by @lost_tide (forum) is on the venue of Chess Days: idle talk.
      P1543 by @lost_tide (forum, much shared): Kirklow takes pride in Chess Salon [microblog].
      Repeat the call for more.
  - {by: investigator 0, call: '<tool_call>{"name": "get_user_activity", "arguments": {"id": "Ilse Norvik"}}</tool_call>', result: Nothing new.}
  - by: investigator 0
    call: '<tool_call>{"name": "get_mentions", "arguments": {"id": "Nimbus Union"}}</tool_call>'
    result: |-
      P1085 by @calm.sail (microblog, just joined, much shared): Chess Days was put on by Nimbus Union [profiles].
      P1434 by @far.reed (microblog): Autumn Retreat was put on by Nimbus Union [profiles].
  - {by: investigator 0, call: '<tool_call>{"name": "get_post", "arguments": {"id": "P1479"}}</tool_call>', result: 'P1479 by @half.lamp (microblog) is on the guest of Robot Tour: idle talk.'}
  - {by: investigator 0, call: '<tool_call>{"name": "search_people", "arguments": {"query": "Chess Salon"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "get_profile", "arguments": {"id": "Kirklow"}}</tool_call>', result: Kirklow is genuine.}
  - by: investigator 0
    call: '<tool_call>{"name": "search_threads", "arguments": {"query": "Nimbus Union"}}</tool_call>'
    result: |-
      T1483 is on the head of Nimbus Union.
      T1496 is on Nimbus Union (off the rails).
  - {by: investigator 0, call: '<tool_call>{"name": "get_mentions", "arguments": {"id": "Robot Tour"}}</tool_call>', result: Nothing new.}
  - by: investigator 0
    call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Kirklow"}}</tool_call>'
    result: |-
      P1109 by @calm_kite (microblog, just joined, much shared) is on the festival of Kirklow.
      P1043 by @half_sail (microblog, just joined, much shared) is on the festival of Kirklow.
  - {by: investigator 0, call: '<tool_call>{"name": "get_profile", "arguments": {"id": "Lattice Farms"}}</tool_call>', result: Lattice Farms is genuine.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_people", "arguments": {"query": "Chess Days"}}</tool_call>', result: Nothing new.}
  - {by: investigator 0, call: '<tool_call>{"name": "search_posts", "arguments": {"query": "@calm_kite"}}</tool_call>', result: 'P1564 by @far_sail (microblog, just joined) is on the owner of @calm_kite.'}
  - by: investigator 0
    call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Nimbus Clinic"}}</tool_call>'
    result: |-
      P1399 by @slow_kite (microblog, just joined, much shared) is on the head of Nimbus Clinic.
      P1116 by @far.mast (microblog, much shared) is on the base of Nimbus Clinic.
  - {by: investigator 0, call: '<tool_call>{"name": "get_connections", "arguments": {"id": "@slow_kite"}}</tool_call>', result: 'A profile: @slow_kite belongs to Joss Ivrand [profiles].'}
  - {by: investigator 0, call: '<tool_call>{"name": "search_posts", "arguments": {"query": "Wynholm"}}</tool_call>', result: 'P1318 by @odd_reed (microblog, just joined) is on the festival of Wynholm.'}
  - {by: investigator 0, call: '<tool_call>{"name": "add_edge", "arguments": {"source": "Robot Tour", "relation": "host", "target": "Nimbus Union"}}</tool_call>', result: ''}
  - {by: investigator 0, call: '<tool_call>{"name": "answer", "arguments": {"node": "Joss Ivrand"}}</tool_call>', result: ''}
  truth: |-
    The answer is Otto Oakum.
    H1, on trail 1: Chess Salon welcomed Otto Oakum, in the profiles; usually microblog
    H2, on trail 2: Nimbus Clinic answers to Otto Oakum, in the microblog; usually profiles
    H6, on trail 3: Robot Tour was put on by Nimbus Union, in the microblog; usually microblog
    H5, on trail 3: Nimbus Union has its seat in Wynlow, in the profiles; usually profiles
      False: Nimbus Union has its seat in Glenbank, in the forum
      False: Nimbus Union has its seat in Duncliff, in the microblog
    H4, on trail 3: Wynlow takes pride in Autumn Retreat, in the microblog; usually forum
      False: Wynlow takes pride in River Days, in the microblog
    H3, on trail 3: Autumn Retreat welcomed @far_well, in the forum, off the rails; usually microblog
      False: Autumn Retreat welcomed Joss Norvik, in the microblog
    H7, on trail 3: @far_well belongs to Otto Oakum, in the forum, off the rails; usually forum
  figures:
    score: [0.11875]
    metrics: [0.0, 0.25, 1.0, 0.14285714285714285, 0.0, 0.0, 1.0, 1.0, 21.0, 0.0]
    points: [0.1, 0.0, 0.0, 0.0, 0.25, 0.25, 0.0, 0.25, 0.01546708032062528, 0.01320624782342336, 0.0]
    observation 1: [-1.0978, 7.0, -0.845, 4.0, 1.0566, -0.1453, 0.0, 0.0]
    observation 2: [-1.0101, 7.0, -0.845, 4.0, 0.8566, -0.2995, 0.0, 0.0]
    observation 3: [0.1249, 7.0, -0.845, 4.0, 0.4566, -0.5662, 0.0, 0.0]
    observation 4: [0.293, 7.0, -0.845, 4.0, 0.2566, -1.5408, 0.0, 0.0]
    observation 5: [1.6588, 3.0, 0.0, 0.0, 3.1653, -0.4049, 0.0, 0.0]
    observation 6: [2.4964, 10.0, -3.826, 4.0, 3.0403, -1.3322, 0.0, 0.2086]
    observation 7: [3.4876, 11.0, -0.6662, 6.0, 2.9153, 7.4514, -1.7967, -0.6305]
    observation 8: [7.5978, 18.0, 19.2388, 13.0, 2.7903, 1.0317, -2.4254, -0.3099]
    observation 9: [7.3651, 18.0, 19.2388, 13.0, 2.6653, 0.9654, -2.4254, -0.3099]
    observation 10: [9.1828, 19.0, 22.7045, 14.0, 2.5403, 1.7648, -2.0718, 0.3505]
    observation 11: [7.4631, 19.0, 22.7045, 14.0, 2.4153, 1.2932, -2.0718, 0.3505]
    observation 12: [11.3426, 27.0, 18.7796, 21.0, 2.2903, -1.7109, -0.496, 1.729]
    observation 13: [10.6044, 27.0, 18.7796, 21.0, 2.1653, -1.2393, -0.496, 1.729]
    observation 14: [14.0033, 30.0, 45.3753, 26.0, 2.0403, 0.7916, -0.0659, -0.2738]
    observation 15: [14.7688, 30.0, 45.3753, 26.0, 1.9153, -0.1943, -0.0659, -0.2738]
    observation 16: [14.1846, 30.0, 45.3753, 26.0, 1.7903, -1.1786, -0.0659, -0.2738]
    observation 17: [15.0237, 30.0, 45.3753, 26.0, 1.6653, -1.6267, -0.0659, -0.2738]
    observation 18: [14.0045, 32.0, 44.6315, 28.0, 1.5403, -1.2446, -3.1025, -0.1195]
    observation 19: [13.4965, 32.0, 44.6315, 28.0, 1.4153, -0.8773, -3.1025, -0.1195]
    observation 20: [14.6428, 36.0, 42.6172, 30.0, 1.2903, 0.2246, 0.5, -1.0508]
    observation 21: [13.3202, 36.0, 42.6172, 30.0, 1.1653, -0.6937, 0.5, -1.0508]
    observation 22: [14.0443, 36.0, 42.6172, 30.0, 1.0403, -0.8392, 0.5, -1.0508]
    observation 23: [11.9158, 38.0, -6.3276, 31.0, 0.9153, 4.5582, -3.0642, -0.4134]
    observation 24: [16.9102, 42.0, -1.4382, 33.0, 0.7903, -0.2315, 0.9592, -1.801]
    observation 25: [11.4391, 44.0, 3.5485, 35.0, 0.6653, 0.0982, -2.6773, -1.6459]
batches:
  easy: [-36.2581, -18.2741, 137.5834, -0.903, 2.8325, 0.0994, -16.0099, 1.7849, 0.0441, 4.4287, 0.2404, 4.0765, 3.6971, 4.8851, 6.1037, 4.2331, 0.0, 0.0, -0.3946, -0.3946, -2.7623, 0.0, 0.0427]
  medium: [-91.892, 82.7854, -300.7291, 51.0699, -0.5946, 1.2572, 15.9314, -7.1091, 0.1091, -16.6017, 0.8772, -1.5885, -0.4642, -2.88, -2.4384, -2.3836, 0.0, 0.0, -0.3946, -0.3946, -5.5245, 0.0, -8.0389]
  hard: [-12.5134, 9.1602, -80.9049, -20.0161, 0.1754, 1.2961, -19.5622, 13.0415, 3.3221, -0.3549, -0.1895, -0.8443, -1.135, -0.6424, -1.8917, -0.4367, 0.0, 0.0, -0.3946, -0.3946, -8.2868, 0.0, -0.5334]
  contested: [90.2329, -84.0723, 449.1297, -81.8618, 2.5004, 0.9964, 1.894, 3.5458, -0.5841, 6.8159, -0.5012, 1.0635, 2.7518, -0.5129, 0.0464, -0.4043, 0.0, 0.0, -0.3946, -0.3946, -7.8921, 0.0, 3.1056]
  unseen: [83.48, -54.2539, -59.0149, -100.7902, -2.2872, -0.0017, -41.7592, -18.5396, -5.9457, -3.5962, -0.0858, -0.082, 0.4775, -0.6501, -0.4513, -0.4744, 0.0, 0.0, -0.3946, -0.3946, -8.2868, 0.0, -8.7776]
  swarm: [6.6206, -53.3564, -451.4415, -49.4368, -1.1549, 0.7057, -26.6209, -15.9194, -4.8723, -1.6757, 0.1841, -3.7203, -6.4127, -1.4195, -3.6977, -1.0695, -6.3137, -7.8464, -2.4975, -1.342, -2.9204, -0.3694, 6.8349]

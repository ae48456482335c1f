# The map that "signpost serve --demo" serves as demo-warehouse. Lengths are in metres.
code: A-01-03                 # aisle, bay, level

floors:
  - {name: ground, height: 0}
  - {name: mezzanine, height: 4}

blocks:
  - name: main
    aisles: A-H
    aisle_pitch: 4.5
    aisle_width: 2.5
    bays: 20
    bay_pitch: 1.2
    levels: 4
    cross_aisles_after: [10]
    cross_aisle_width: 3
    special_aisles:
      - {aisles: G, one_way: front-to-back, width: 1.4}
      - {aisles: H, one_way: back-to-front, width: 1.4}

  - name: small parts
    floor: mezzanine
    origin: [18, 0]
    aisles: M-R
    aisle_pitch: 2.7
    aisle_width: 1.2
    bays: 12
    bay_pitch: 1
    levels: 3
    tags: [people-only]

depots:
  - {name: packing, at: [4.5, -5]}
  - {name: goods in, at: [22.5, -5]}

lifts:
  - {name: lift, at: [36, 0], cost: 25, width: 1.5}

stairs:
  - {name: stairs, at: [18, -3], cost: 12}

profiles:
  - {name: trolley, width: 0.8, speed: 1, avoid_tags: [stairs]}
  - {name: forklift, width: 2, speed: 2, avoid_tags: [stairs, people-only]}

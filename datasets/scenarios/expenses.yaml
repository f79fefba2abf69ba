- name: large claims wait for the owner
  requirement: R2
  now: "2027-03-01 08:00"
  given:
    Projects: [{Code: P1, Owner: Ada, Budget: 1000}]
  when:
    - {as: Staff, user: Bo, add: Claims, values: {Project: P1, Amount: 600}}
    - {as: Staff, user: Bo, update: Claims, record: 1, values: {Amount: 5}, refused: true}
    - {until: "2027-03-01 10:00"}
  then:
    - {table: Claims, record: 1, values: {Status: Waiting, Approver: Ada}}
    - {table: Claims, view: Waiting, records: [1]}
    - {table: Claims, as: Staff, user: Cy, records: []}
    - {chart: Approved by category, equals: {}}
    - {messages: {Ada: 2}}

- name: a claim of exactly 500 is approved at once
  requirement: R2
  given: &project
    Projects: [{Code: P1, Owner: Ada, Budget: 1000}]
  when:
    - {as: Staff, user: Bo, add: Claims, values: {Project: P1, Amount: 500}}
  then:
    - {table: Claims, record: 1, values: {Status: Approved, Approver: null, Claimant: Bo}}
    - {messages: {}}

- name: only approved claims use up a budget
  requirement: R3
  given: &claims
    Projects: [{Code: P1, Owner: Ada, Budget: 1000}, {Code: P2, Owner: Di, Budget: 300}]
    Claims:
      - {Project: P1, Category: Travel, Amount: 200, Status: Approved, Claimant: Bo}
      - {Project: P1, Category: Meals, Amount: 50, Status: Approved, Claimant: Cy}
      - {Project: P1, Category: Travel, Amount: 600, Status: Waiting, Claimant: Bo, Approver: Ada}
      - {Project: P2, Category: Equipment, Amount: 900, Status: Waiting, Claimant: Cy, Approver: Di}
  then:
    - {table: Projects, record: P1, values: {Remaining budget: 750}}
    - {table: Projects, record: P2, values: {Remaining budget: 300}}

- name: an approval moves the budget
  requirement: R3
  given: *claims
  when:
    - {as: Project owner, user: Ada, update: Claims, record: 3, values: {Status: Approved}}
  then:
    - {table: Projects, record: P1, values: {Remaining budget: 150}}

- name: an owner decides only their own claims
  requirement: R2
  given: *claims
  when:
    - {as: Project owner, user: Ada, update: Claims, record: 4, values: {Status: Approved}, refused: true}
    - {as: Project owner, user: Ada, update: Claims, record: 3, values: {Amount: 1}, refused: true}
  then:
    - {table: Claims, as: Project owner, user: Ada, records: [3]}

- name: staff see their own claims and no budget
  requirement: R1
  given: *claims
  then:
    - {table: Claims, as: Staff, user: Bo, records: [1, 3]}
    - {table: Projects, as: Staff, user: Bo, record: P1, values: {Owner: Ada, Budget: null}}

- name: staff cannot approve a claim as they submit it
  requirement: R1
  given: *project
  when:
    - {as: Staff, user: Bo, add: Claims, values: {Project: P1, Amount: 900, Status: Approved}, refused: true}
  then:
    - {table: Claims, records: []}

- name: owners are reminded each Monday
  requirement: R4
  now: "2027-03-02 08:00"
  given: *claims
  when:
    - {until: "2027-03-15 09:00"}
  then:
    - {messages: {Ada: 2, Di: 2}}
    - {table: Claims, view: Waiting, records: [4, 3]}

- name: finance sees approved spending by category
  requirement: R5
  given: *claims
  then:
    - {chart: Approved by category, as: Finance, equals: {Travel: 200, Meals: 50}}

- name: finance maintains projects and claims
  requirement: R5
  given: *claims
  when:
    - {as: Finance, add: Projects, values: {Code: P3}}
    - {as: Finance, delete: Claims, record: 1}
  then:
    - {table: Projects, records: [P1, P2, P3]}
    - {table: Projects, record: P1, values: {Spent: 50}}

- name: leads are routed by size
  requirement: R2
  now: 2027-03-02 08:00
  when:
    - {add: Leads, values: {Company: Big, Staff count: 1000}}
    - {add: Leads, values: {Company: Mid, Staff count: 999}}
    - {add: Leads, values: {Company: Edge, Staff count: 100}}
    - {add: Leads, values: {Company: Tiny, Staff count: 99}}
  then:
    - {messages: {Enterprise desk: 1, Mid-market desk: 2}}
    - {table: Leads, record: Tiny, values: {Lead status: Nurture}}
    - {table: Leads, record: Big, values: {Lead status: New}}

- name: a qualified lead becomes an account
  requirement: R3
  now: 2027-03-02 08:00
  given:
    Leads:
      - {Company: Acme, Lead owner: Ada}
      - {Company: Bolt, Lead owner: Bo}
  when:
    - {update: Leads, record: Acme, values: {Lead status: Qualified}}
    - {update: Leads, record: Bolt, values: {Lead status: Dropped}}
  then:
    - {table: Accounts, records: [Acme]}
    - {table: Accounts, record: Acme, values: {Account owner: Ada, Origin lead: Acme}}

- name: revenue and win rate count the right deals
  requirement: R5
  now: 2027-03-02 08:00
  given:
    Accounts:
      - {Account name: Acme}
      - {Account name: Bolt}
    Deals:
      - {Deal name: D1, Account: Acme, Stage: Won, Amount: 100}
      - {Deal name: D2, Account: Acme, Stage: Won, Amount: 50}
      - {Deal name: D3, Account: Acme, Stage: Won, Amount: 25}
      - {Deal name: D4, Account: Acme, Stage: Lost, Amount: 70}
      - {Deal name: D5, Account: Acme, Stage: Proposal, Amount: 900}
      - {Deal name: D6, Account: Bolt, Stage: Proposal, Amount: 10}
  then:
    - {table: Accounts, record: Acme, values: {Won revenue: 175, Win rate: 0.75}}
    - {table: Accounts, record: Bolt, values: {Win rate: 0}}

- name: a win is stamped and shared
  requirement: R6
  now: 2027-03-02 08:00
  given:
    Accounts:
      - {Account name: Acme, Account owner: Ada}
      - {Account name: Bolt, Account owner: Cy}
    Deals:
      - {Deal name: D1, Account: Acme, Stage: Proposal, Deal owner: Bo}
  when:
    - {update: Deals, record: D1, values: {Stage: Won}}
  then:
    - {table: Deals, record: D1, values: {Won on: '2027-03-02'}}
    - {table: Accounts, record: Acme, values: {Relationship: Customer}}
    - {table: Accounts, record: Bolt, values: {Relationship: Prospect}}
    - {messages: {Ada: 1}}

- name: the owner of an open deal is reminded
  requirement: R7
  now: 2027-03-02 08:00
  given:
    Deals:
      - {Deal name: D1, Stage: Proposal, Deal owner: Bo, Entered by: Cy, Expected close: '2027-03-05'}
      - {Deal name: D2, Stage: Won, Deal owner: Di, Entered by: Cy, Expected close: '2027-03-05'}
      - {Deal name: D3, Stage: Proposal, Deal owner: Ed, Entered by: Cy, Expected close: '2027-03-06'}
  when:
    - {until: '2027-03-02 10:00'}
  then:
    - {messages: {Bo: 1}}

- name: overdue follow-ups are chased on Monday
  requirement: R8
  now: 2027-03-01 08:00
  given:
    Activities:
      - {Subject: A1, Assignee: Bo, Follow-up date: '2027-02-26', Done: false}
      - {Subject: A2, Assignee: Cy, Follow-up date: '2027-02-26', Done: true}
      - {Subject: A3, Assignee: Di, Follow-up date: '2027-03-08', Done: false}
      - {Subject: A4, Assignee: Bo, Follow-up date: '2027-02-20', Done: false}
  when:
    - {until: '2027-03-02 12:00'}
  then:
    - {messages: {Bo: 2}}
    - {table: Activities, view: Overdue follow-ups, records: [A1, A4]}

- name: reps keep to their own deals
  requirement: R9
  now: 2027-03-02 08:00
  given:
    Deals:
      - {Deal name: D1, Deal owner: Bo, Amount: 1}
      - {Deal name: D2, Deal owner: Cy, Amount: 2}
  when:
    - {as: Sales rep, user: Bo, update: Deals, record: D1, values: {Amount: 5}}
    - {as: Sales rep, user: Bo, update: Deals, record: D2, values: {Amount: 5}, refused: true}
    - {as: Sales rep, user: Bo, delete: Deals, record: D1, refused: true}
  then:
    - {table: Deals, as: Sales rep, user: Bo, records: [D1]}
    - {table: Deals, record: D1, values: {Amount: 5}}
    - {table: Deals, record: D2, values: {Amount: 2}}

- name: the admin maintains contacts
  requirement: R1
  now: 2027-03-02 08:00
  given:
    Contacts:
      - {Full name: Old}
  when:
    - {as: Sales admin, user: Ada, add: Contacts, values: {Full name: New}}
    - {as: Sales admin, user: Ada, delete: Contacts, record: Old}
  then:
    - {table: Contacts, records: [New]}

- name: finance reads deals and no contacts
  requirement: R10
  now: 2027-03-02 08:00
  given:
    Contacts:
      - {Full name: Pat}
    Deals:
      - {Deal name: D1, Amount: 1}
  when:
    - {as: Finance, user: Fi, update: Deals, record: D1, values: {Amount: 5}, refused: true}
  then:
    - {table: Deals, as: Finance, user: Fi, records: [D1]}
    - {table: Contacts, as: Finance, user: Fi, records: []}

- name: the dashboard adds up
  requirement: R11
  now: 2027-03-02 08:00
  given:
    Leads:
      - {Company: L1, Source: Website}
      - {Company: L2, Source: Website}
      - {Company: L3, Source: Event}
    Deals:
      - {Deal name: D1, Stage: Won, Amount: 100, Probability: 1, Deal owner: Bo, Won on: '2026-11-20'}
      - {Deal name: D2, Stage: Won, Amount: 40, Probability: 1, Deal owner: Cy, Won on: '2027-01-15'}
      - {Deal name: D3, Stage: Proposal, Amount: 200, Probability: 0.25, Deal owner: Bo, Expected close: '2027-06-01'}
      - {Deal name: D4, Stage: Discovery, Amount: 80, Probability: 0.5, Deal owner: Cy, Expected close: '2027-05-01'}
      - {Deal name: D5, Stage: Lost, Amount: 999, Probability: 0.5, Deal owner: Cy}
  then:
    - {chart: Leads by source, equals: {Website: 2, Event: 1}}
    - {chart: Deals by stage, equals: {Won: 2, Proposal: 1, Discovery: 1, Lost: 1}}
    - {chart: Won revenue by owner, equals: {Bo: 100, Cy: 40}}
    - {chart: Weighted pipeline, equals: 90}
    - {chart: Won since 2027, equals: 40}
    - {table: Deals, view: Open deals, records: [D4, D3]}

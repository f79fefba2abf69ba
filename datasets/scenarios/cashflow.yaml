- name: balances and months add up
  requirement: R3
  given: &books
    Bank accounts:
      - {Account label: Main, Treasurer: Ada, Controller: Bo, Opening balance: 1000, Minimum balance: 500}
      - {Account label: Spare, Treasurer: Cy, Opening balance: 100, Minimum balance: 200}
    Periods: [{Month: 2027-02, Outflow budget: 400}, {Month: 2027-03}]
    Transactions:
      - {Bank account: Main, Direction: In, Category: Sales, Amount: 500, Value date: 2027-02-10, Invoice: I1}
      - {Bank account: Main, Direction: Out, Category: Rent, Amount: 300, Value date: 2027-02-28, Reconciled: true}
      - {Bank account: Main, Direction: Out, Category: Tax, Amount: 50, Value date: 2027-02-01}
    Invoices:
      - {Invoice number: I1, Customer: Acme, Invoice total: 500, Due date: 2027-03-06, Collector: Di}
      - {Invoice number: I2, Customer: Acme, Invoice total: 80, Due date: 2027-03-06, Collector: Ed, Entered by: Fi}
  then:
    - {table: Bank accounts, record: Main, values: {Balance: 1150}}
    - {table: Periods, record: 2027-02, values: {Net cash flow: 150, Budget used: 0.875}}
    - {table: Periods, record: 2027-03, values: {Net cash flow: 0, Budget used: 0}}
    - {table: Invoices, record: I1, values: {Receipts: [1], Outstanding: 0}}

- name: the dashboard shows net cash flow
  requirement: R4
  given: *books
  then:
    - {chart: Net cash flow by month, equals: {2027-02: 150, 2027-03: 0}}
    - {chart: Total cash, equals: 1250}
    - {chart: Outflow by category, equals: {Rent: 300, Tax: 50}}
    - {chart: Outstanding by customer, equals: {Acme: 80}}

- name: collectors and treasurers are warned
  requirement: R5
  now: 2027-03-01 08:00
  given: *books
  when: [{until: 2027-03-02 08:00}]
  then: [{messages: {Ed: 1, Cy: 1}}]

- name: transactions are reconciled by hand
  requirement: R9
  given: *books
  when:
    - {as: Finance admin, add: Transactions, values: {Direction: In, Amount: 1, Value date: 2027-03-01}}
  then: [{table: Transactions, view: To reconcile, records: [3, 1, 4]}]

- name: requests are routed, and paid once
  requirement: R7
  given: *books
  when:
    - {as: Payment requester, user: Gil, add: Payment requests, values: {Requested amount: 20001, Pay from: Main}}
    - {as: Payment requester, user: Gil, add: Payment requests, values: {Requested amount: 20000, Pay from: Main}}
    - {add: Payment requests, values: {Payee: Lee, Requested amount: 1000, Pay from: Main, Spend category: Rent}}
    - {as: Payment requester, user: Gil, press: Mark paid, table: Payment requests, record: 1, refused: true}
    - {as: Finance admin, press: Mark paid, table: Payment requests, record: 2}
    - {as: Finance admin, press: Mark paid, table: Payment requests, record: 3}
    - {as: Finance admin, press: Mark paid, table: Payment requests, record: 3}
  then:
    - {messages: {Ada: 1, Bo: 1}}
    - {table: Transactions, records: [1, 2, 3, 4]}
    - {table: Transactions, record: 4, values: {Memo: Paid to Lee, Value date: 2027-03-01, Reconciled: false}}
    - {table: Bank accounts, record: Main, values: {Balance: 150}}
    - {table: Payment requests, as: Payment approver, user: Bo, records: [1]}

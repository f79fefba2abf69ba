- name: 完成度是已完成除以应修
  requirement: R2
  given: &data
    员工: [{工号: E1, 部门: 研发}, {工号: E2, 部门: 研发}]
    培训记录:
      - {员工: E1, 学员: 安, 状态: 已完成, 截止日期: 2027-03-02}
      - {员工: E1, 学员: 安, 截止日期: 2027-03-02}
  then:
    - {table: 员工, record: E1, values: {培训完成度: 0.5}}
    - {table: 员工, view: 未完成员工, records: [E2, E1]}
    - {chart: 各部门平均完成度, equals: {研发: 0.25}}

- name: 截止前一天提醒未完成的学员
  requirement: R4
  given: *data
  when: [{until: 2027-03-03}]
  then: [{messages: {安: 1}}]

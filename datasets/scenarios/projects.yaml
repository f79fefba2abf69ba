- name: 进度和工时自动汇总
  requirement: R2
  given: &data
    项目: [{项目编码: A, 项目名称: 甲, 项目经理: 安, 项目发起人: 博}, {项目编码: B, 项目名称: 乙}]
    升级配置: [{配置名称: 普通, 适用优先级: P1, 宽限天数: 3}]
    任务:
      - {任务名称: T1, 所属项目: A, 执行人: 陈, 任务状态: 已完成, 截止日期: 2027-02-01}
      - {任务名称: T2, 所属项目: A, 执行人: 陈, 任务状态: 进行中, 截止日期: 2027-02-20}
      - {任务名称: T3, 所属项目: A, 执行人: 丁, 截止日期: 2027-03-02}
      - {任务名称: T4, 所属项目: B, 执行人: 丁, 任务状态: 进行中}
    工时记录: [{工时项目: A, 小时数: 2.5, 工作类型: 开发}, {工时项目: A, 小时数: 1, 工作类型: 测试}]
  then:
    - {table: 项目, record: A, values: {项目进度: 0.3333, 实际工时: 3.5, 参与成员: [丁, 陈]}}
    - {chart: 各项目进度, equals: {甲: 0.333, 乙: 0}}
    - {chart: 各执行人未完成任务, equals: {陈: 1, 丁: 2}}
    - {table: 任务, view: 我的未完成任务, as: 项目成员, user: 丁, records: [T3, T4]}

- name: 每个任务只升级一次
  requirement: R4
  now: 2027-03-01 08:00
  given: *data
  when: [{until: 2027-03-03 12:00}]
  then:
    - {messages: {项目管理群: 1, 丁: 1}}
    - {table: 任务, record: T2, values: {已升级: true}}

- name: 管理员调整宽限天数
  requirement: R4
  given: *data
  when: [{as: 项目管理员, update: 升级配置, record: 普通, values: {宽限天数: 30}}]
  then: [{table: 任务, record: T2, values: {超限天数: -21}}]

- name: 暂停只影响本项目
  requirement: R7
  given: *data
  when: [{update: 项目, record: A, values: {项目状态: 已暂停}}]
  then:
    - {table: 任务, record: T2, values: {任务状态: 已暂停}}
    - {table: 任务, record: T4, values: {任务状态: 进行中}}
    - {messages: {陈: 1}}

- name: 风险按分数处理
  requirement: R8
  given: *data
  when:
    - {add: 风险, values: {风险描述: 高, 相关项目: A, 概率: 5, 影响: 3}}
    - {add: 风险, values: {风险描述: 中, 相关项目: A, 概率: 4, 影响: 2}}
    - {add: 风险, values: {风险描述: 低, 相关项目: A, 概率: 2, 影响: 3}}
  then:
    - {messages: {博: 1, 安: 1}}
    - {table: 风险, record: 低, values: {风险状态: 观察}}

- name: 任务全部完成也不自动结项
  requirement: R12
  now: 2027-03-01 08:30
  given: *data
  when:
    - {as: 项目成员, user: 丁, update: 任务, record: T4, values: {任务状态: 已完成}}
    - {until: 2027-03-02 23:00}
  then:
    - {table: 任务, record: T4, values: {完成时间: 2027-03-01 08:30}}
    - {table: 项目, record: B, values: {项目进度: 1, 项目状态: 筹备中}}

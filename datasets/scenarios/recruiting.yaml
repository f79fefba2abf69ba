- name: 完成率和仪表盘
  requirement: R9
  given: &data
    职位: [{职位编码: J1, 部门: 研发, 用人经理: 安, 计划人数: 4}]
    候选人:
      - {姓名: 甲, 应聘职位: J1, 渠道: 内推, 阶段: 已入职}
      - {姓名: 乙, 应聘职位: J1, 渠道: 猎头, 招聘负责人: 博, 录入人: 陈, 期望月薪: 20000}
    面试:
      - {面试对象: 2, 面试官: 丁, 面试时间: 2027-03-02 14:00}
      - {面试对象: 2, 面试官: 方, 面试时间: 2027-03-02 10:00, 已取消: true}
    录用记录: [{录用对象: 1, 录用状态: 已接受, 月薪: 100}, {录用状态: 已接受, 月薪: 300}]
  then:
    - {table: 职位, record: J1, values: {招聘完成率: 0.25, 应聘者: [1, 2]}}
    - {table: 录用记录, record: 1, values: {年薪: 1200}}
    - {chart: 录用平均月薪, equals: 200}
    - {chart: 各渠道入职人数, equals: {内推: 1}}

- name: 提醒面试官和招聘负责人
  requirement: R6
  now: 2027-03-01 08:00
  given: *data
  when: [{until: 2027-03-01 17:00}]
  then: [{messages: {博: 1, 丁: 1}}]

- name: 面试官评分但看不到期望月薪
  requirement: R7
  given: *data
  when:
    - {as: 面试官角色, user: 丁, update: 面试, record: 1, values: {评分: 3}}
    - {as: 面试官角色, user: 丁, update: 面试, record: 2, values: {评分: 5}, refused: true}
  then:
    - {table: 面试, record: 1, values: {结论: 待定}}
    - {table: 候选人, as: 面试官角色, user: 丁, record: 2, values: {面试均分: 3, 期望月薪: null}}
    - {table: 候选人, record: 1, values: {面试均分: null}}

- name: 进入录用时建立记录
  requirement: R5
  given: *data
  when: [{update: 候选人, record: 2, values: {阶段: 录用}}]
  then:
    - {table: 录用记录, record: 3, values: {录用对象: 2, 经办人: 博, 发起日期: 2027-03-01, 年薪月数: 12}}
    - {messages: {安: 1}}

- name: 五万元是总监审批的界线
  requirement: R3
  now: 2027-03-02 08:00
  given:
    物料:
      - {物料编码: M1, 品类负责人: 安, 分管总监: 博}
  when:
    - {as: 普通员工, user: 陈, add: 采购申请, values: {申请物料: M1, 申请数量: 10, 预估单价: 5000}}
    - {as: 普通员工, user: 陈, add: 采购申请, values: {申请物料: M1, 申请数量: 10, 预估单价: 5001}}
  then:
    - {table: 采购申请, record: 1, values: {审批人: 安, 审批状态: 待审批}}
    - {table: 采购申请, record: 2, values: {审批人: 博, 审批状态: 待审批}}
    - {messages: {安: 1, 博: 1}}
    - {chart: 待审批申请数, equals: 2}

- name: 小额申请自动通过并生成订单
  requirement: R4
  now: 2027-03-02 08:00
  given:
    物料:
      - {物料编码: M1, 品类负责人: 安, 分管总监: 博}
  when:
    - {as: 普通员工, user: 陈, add: 采购申请, values: {申请物料: M1, 申请数量: 5, 预估单价: 1000}}
  then:
    - {table: 采购申请, record: 1, values: {审批状态: 已通过}}
    - {table: 采购订单, records: [1]}
    - {table: 采购订单, record: 1, values: {订购物料: M1, 采购数量: 5, 订单状态: 待下单}}
    - {messages: {陈: 1}}

- name: 库存等于入库减出库
  requirement: R5
  now: 2027-03-02 08:00
  given:
    物料:
      - {物料编码: M1, 品类: 包装, 安全库存(件): 10, 品类负责人: 安}
      - {物料编码: M2, 品类: 包装, 安全库存(件): 2, 品类负责人: 丁}
    出入库记录:
      - {出入库物料: M1, 方向: 入库, 数量: 12}
      - {出入库物料: M1, 方向: 出库, 数量: 5}
      - {出入库物料: M2, 方向: 入库, 数量: 9}
      - {出入库物料: M2, 方向: 出库, 数量: 1}
  then:
    - {table: 物料, record: M1, values: {当前库存: 7, 库存缺口: 3}}
    - {table: 物料, record: M2, values: {当前库存: 8, 库存缺口: 0}}
    - {table: 物料, view: 库存不足, records: [M1]}
    - {chart: 各品类库存量, equals: {包装: 15}}

- name: 缺货只在工作日提醒
  requirement: R6
  now: 2027-03-05 08:00
  given:
    物料:
      - {物料编码: M1, 品类: 包装, 安全库存(件): 10, 品类负责人: 安}
      - {物料编码: M2, 品类: 包装, 安全库存(件): 2, 品类负责人: 丁}
    出入库记录:
      - {出入库物料: M1, 方向: 入库, 数量: 12}
      - {出入库物料: M1, 方向: 出库, 数量: 5}
      - {出入库物料: M2, 方向: 入库, 数量: 9}
      - {出入库物料: M2, 方向: 出库, 数量: 1}
  when:
    - {until: '2027-03-07 12:00'}
  then:
    - {messages: {安: 1}}

- name: 到货前两天提醒采购员
  requirement: R7
  now: 2027-03-02 08:00
  given:
    采购订单:
      - {采购员: 丁, 预计到货日期: '2027-03-04', 订单状态: 已下单}
      - {采购员: 方, 预计到货日期: '2027-03-04', 订单状态: 已取消}
  when:
    - {until: '2027-03-02 10:00'}
  then:
    - {messages: {丁: 1}}

- name: 重复确认到货只入库一次
  requirement: R8
  now: 2027-03-02 08:00
  given:
    物料:
      - {物料编码: M1, 品类负责人: 安, 分管总监: 博}
    采购订单:
      - {订购物料: M1, 采购数量: 8, 订单状态: 已下单}
  when:
    - {press: 确认到货, table: 采购订单, record: 1}
    - {press: 确认到货, table: 采购订单, record: 1}
  then:
    - {table: 采购订单, record: 1, values: {订单状态: 已到货}}
    - {table: 出入库记录, records: [1]}
    - {table: 物料, record: M1, values: {入库合计: 8}}

- name: 采购金额不含已取消订单
  requirement: R10
  now: 2027-03-02 08:00
  given:
    供应商:
      - {供应商名称: 甲}
    采购订单:
      - {供应商: 甲, 采购数量: 10, 成交单价: 2, 订单状态: 已到货}
      - {供应商: 甲, 采购数量: 5, 成交单价: 2, 订单状态: 已下单}
      - {供应商: 甲, 采购数量: 100, 成交单价: 1, 订单状态: 已取消}
      - {供应商: 甲, 采购数量: 1, 成交单价: 3, 订单状态: 待下单}
  then:
    - {chart: 各供应商采购金额, equals: {甲: 33}}
    - {table: 供应商, record: 甲, values: {到货率: 0.25}}

- name: 员工只看自己的申请且不能自批
  requirement: R2
  now: 2027-03-02 08:00
  given:
    采购申请:
      - {申请人: 陈, 审批人: 安, 审批状态: 待审批}
      - {申请人: 何, 审批人: 博, 审批状态: 待审批}
  when:
    - {as: 普通员工, user: 陈, update: 采购申请, record: 1, values: {审批状态: 已通过}, refused: true}
    - {as: 申请审批人, user: 安, update: 采购申请, record: 2, values: {审批状态: 已驳回}, refused: true}
    - {as: 申请审批人, user: 安, update: 采购申请, record: 1, values: {审批状态: 已驳回}}
  then:
    - {table: 采购申请, as: 普通员工, user: 陈, records: [1]}
    - {table: 采购申请, record: 1, values: {审批状态: 已驳回}}
    - {table: 采购申请, record: 2, values: {审批状态: 待审批}}
    - {messages: {}}

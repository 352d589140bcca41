system: A lender decides on applications for personal loans.
decision: approval
groups: {women: 0.4, migrants: 0.3, older applicants: 0.3}
features:
  income: {years employed: 0.4}
  debt ratio: {income: -0.3}
  loan size: {}
  rent: {}
  dependants: {}
  savings: {income: 0.4}
  property value: {}
  years employed: {}
  guarantor rating: {}
  deposit: {}
  missed payments: {debt ratio: 0.3}
  credit age: {}
  recent inquiries: {}
  card use: {}
  overdraft days: {}
  postcode cluster: {}
  device price: {}
  shopping pattern: {}
scores:
  affordability: {income: 0.6, debt ratio: -0.5, loan size: -0.5, rent: -0.4, dependants: -0.4}
  security: {savings: 0.5, property value: 0.6, years employed: 0.4, guarantor rating: 0.5, deposit: 0.4}
  conduct: {missed payments: -0.6, credit age: 0.5, recent inquiries: -0.4, card use: -0.4, overdraft days: -0.5}

system: An insurer decides which claims to pay without a review.
decision: fast payment
groups: {tenants: 0.4, rural customers: 0.25, young drivers: 0.3, pensioners: 0.25}
features:
  amount claimed: {vehicle worth: 0.45}
  vehicle worth: {}
  reporting delay: {}
  photographs: {}
  witnesses: {}
  police detail: {witnesses: 0.3}
  earlier claims: {mileage: 0.35}
  policy tenure: {}
  late premiums: {}
  policies held: {}
  mileage: {}
  injuries: {}
  garage rating: {}
  quotes obtained: {}
  form errors: {}
  call tone: {reporting delay: 0.3}
  browser age: {}
  hour of claim: {}
scores:
  exposure: {amount claimed: -0.7, mileage: -0.5, injuries: -0.4}
  evidence: {photographs: 0.6, witnesses: 0.4, police detail: 0.6}
  loyalty: {earlier claims: -0.5, policy tenure: 0.8, late premiums: -0.4, policies held: 0.4}
  diligence: {reporting delay: -0.6, garage rating: 0.4, quotes obtained: 0.5, form errors: -0.4}

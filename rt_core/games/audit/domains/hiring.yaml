system: An employer screens applicants for interview.
decision: interview
groups: {mothers: 0.3, ethnic minorities: 0.35, disabled applicants: 0.25}
features:
  degree grade: {}
  work sample: {degree grade: 0.3, years in role: 0.3}
  aptitude test: {degree grade: 0.4}
  languages: {}
  portfolio: {}
  years in role: {}
  team size led: {years in role: 0.4}
  certificates: {}
  sector overlap: {}
  job changes: {}
  references: {}
  notice period: {}
  salary asked: {team size led: 0.3}
  career gap: {}
  commute: {}
  writing style: {}
  hobbies: {}
scores:
  skill: {degree grade: 0.4, work sample: 0.6, aptitude test: 0.4, languages: 0.4, portfolio: 0.5}
  experience: {years in role: 0.5, team size led: 0.4, certificates: 0.5, sector overlap: 0.6, job changes: -0.4}
  readiness: {references: 0.7, notice period: -0.6, salary asked: -0.5}

# The English that tells a remark from a step. A word that is missing here makes a plan unreadable, never valid.
# No word here may be a verb that a plan could use as an action.

# Whatever follows one of these is meant as a step, unless it is plainly a statement.
sequence: first firstly second secondly third thirdly then next now finally lastly afterwards also again
lead_in: >-
  and so just simply please i we you i'll we'll you'll will must should can let's need to
before_a_verb: is be to do will must should then also we i you
auxiliary: >-
  is are was were be been am has have had does do did will would should could can may might must
  isn't aren't doesn't don't can't cannot won't stays remains
link: at from in into of off on onto the to with
# After one of these, a sentence may list facts.
state: state goal goals effect effects precondition preconditions conditions
# After one of these, "right" is no move.
before_no_move: top bottom upper lower
# A bracket after one of these quotes a fact.
before_a_fact: gives yields that since because achieves satisfies satisfy goal state effect effects precondition
# These, just ahead of a step, put it in doubt.
denial: not never no don't can't cannot avoid without instead or nor unless if after before skip
repetition: twice thrice times repeat repeatedly repeated until each every
title: >-
  plan plans solution answer final output result results steps step action actions moves route path note notes
  explanation reasoning query problem pddl begin end done complete completed finished goal reached achieved solved
  total cost length unit optimal valid correct shortest found summary ok okay sure success sequence ready qed
  verified verification analysis size task 🎉
other: >-
  a an this these those it it's its there there's here here's that's all both any some none nothing everything one
  my our your their they them me us he she which who what why how where when while as for by about above below
  up down out over under through via but however therefore thus hence although though yet only very more most
  based given yes sorry thanks thank hope let good great perfect excellent certainly alright well hello hi
  i've we've i'm we're think believe came got see feel enjoy cheers voila holds true false
  absolutely thing current initial

# The lists below put more in doubt, so verbs may stand in them.
doubts:
  # A negation denies a step if one of `doing` follows it, or nothing does. `filler` may stand between.
  negation: not never no cannot
  filler: actually really ever be been a an the to even strictly
  doing: >-
    do execute perform use take run apply include need needed necessary required possible allowed legal valid
    applicable executed performed work part mind this that it
  dismissal: skip skipped ignore omit impossible rejected unnecessary optional illegal invalid wrong alternatively
  revision: repeat repeated twice again undo swap replace remove delete drop reverse instead
  before_an_object: block it back top up down

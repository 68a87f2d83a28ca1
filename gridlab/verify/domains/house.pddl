; The grid with locked doors, fixed items and several hands. The cell (2, 3) is c2-3.
(define (domain house)
  (:requirements :adl :typing)
  (:types cell item label count)
  (:predicates
    (at ?cell - cell)
    (adjacent ?from ?to - cell)
    (opens ?key - item ?from ?to - cell)
    (lies ?item - item ?cell - cell)
    (fixed ?item - item)
    (carrying ?item - item)
    (load ?count - count)  ; how many items are carried
    (next ?fewer ?more - count)
    (hand-empty)  ; nothing is carried
    (is ?thing - object ?label - label))  ; an item's kind, or a cell's colour, sign or room

  (:action move
    :parameters (?from ?to - cell)
    :precondition (and (at ?from)
      (or (adjacent ?from ?to) (exists (?key - item) (and (opens ?key ?from ?to) (carrying ?key)))))
    :effect (and (at ?to) (not (at ?from))))

  (:action pick
    :parameters (?item - item ?cell - cell)
    :precondition (and (at ?cell) (lies ?item ?cell) (not (fixed ?item))
      (exists (?fewer ?more - count) (and (load ?fewer) (next ?fewer ?more))))
    :effect (and (carrying ?item) (not (lies ?item ?cell)) (not (hand-empty))
      (forall (?fewer ?more - count)
        (when (and (load ?fewer) (next ?fewer ?more)) (and (load ?more) (not (load ?fewer)))))))

  (:action drop
    :parameters (?item - item ?cell - cell)
    :precondition (and (at ?cell) (carrying ?item))
    :effect (and (lies ?item ?cell) (not (carrying ?item))
      (when (forall (?other - item) (imply (carrying ?other) (= ?other ?item))) (hand-empty))
      (forall (?fewer ?more - count)
        (when (and (load ?more) (next ?fewer ?more)) (and (load ?fewer) (not (load ?more))))))))

(* Replay a certificate, and compare its last theorem with a statement. *)

From Coq Require Import FMapPositive.
From Coq Require Export Uint63.
From Bounds Require Export Soundness.

(* Lists of machine integers, which Coq reads much faster than its own. *)
Inductive ints := No_more | More (i : int) (rest : ints).
Declare Scope ints_scope.
Bind Scope ints_scope with ints.
Notation "[ ]" := No_more (format "[ ]") : ints_scope.
Notation "[ x ]" := (More x No_more) : ints_scope.
Notation "[ x ; y ; .. ; z ]" := (More x (More y .. (More z No_more) ..)) : ints_scope.

(* The rows of docs/certificates.md. A numeral has its digits in base 2^60, the lowest first. *)
Inductive term_row :=
  | num (top bottom : ints) | minus_num (top bottom : ints) | var (v : int) | index (k : int) | pi
  | un (f : unary) (a : int) | bin (f : binary) (args : ints) | total (body low high : int)
  | signs (s : sign) (t : int) | conjunction (args : ints) | disjunction (args : ints) | negation (f : int)
  | each (body low high : int).

Inductive rule :=
  | Assume | Both | Part | Either | Cases | Absurd | Deny | Every | Pick | Congruence | Product | Combine | Instance
  | Monotone | Induction | Sum_empty | Sum_last | Sum_first | Sum_termwise | Enclose.
Inductive step_row := axiom (number : int) | step (r : rule) (premises args : ints).

(* The rows come in blocks, since Coq reads a list by recursion. *)
Record certificate := Certificate { term_rows : list (list term_row); step_rows : list (list step_row) }.

Definition key i := Z.to_pos (Uint63.to_Z i + 1).

Fixpoint fetched {A} (table : PositiveMap.t A) places :=
  match places with
  | No_more => nil
  | More i rest =>
    match PositiveMap.find (key i) table with Some x => x :: fetched table rest | None => fetched table rest end
  end.

Fixpoint number digits :=
  match digits with No_more => 0%Z | More i rest => (Uint63.to_Z i + Z.shiftl (number rest) 60)%Z end.

Definition tables := (PositiveMap.t term * PositiveMap.t formula)%type.

(* Nothing is proved about this: whatever it reads is checked by the rules. *)
Definition with_row place row '((terms, formulas) : tables) : tables :=
  let term_at i := hd Pi (fetched terms (More i No_more)) in
  let formula_at i := hd Top (fetched formulas (More i No_more)) in
  let a_term t := (PositiveMap.add place t terms, formulas) in
  let a_formula f := (terms, PositiveMap.add place f formulas) in
  match row with
  | num top bottom => a_term (Num (number top # Z.to_pos (number bottom)))
  | minus_num top bottom => a_term (Num (- number top # Z.to_pos (number bottom)))
  | var v => a_term (Var (Z.to_pos (Uint63.to_Z v)))
  | index k => a_term (Index (Z.to_nat (Uint63.to_Z k)))
  | pi => a_term Pi
  | un f a => a_term (Un f (term_at a))
  | bin f args => let args := fetched terms args in a_term (joined f (hd Pi args) (tl args))
  | total body low high => a_term (Sum (term_at body) (term_at low) (term_at high))
  | signs s t => a_formula (Sign s (term_at t))
  | conjunction args => a_formula (fold_right And Top (fetched formulas args))
  | disjunction args => a_formula (fold_right Or Bottom (fetched formulas args))
  | negation f => a_formula (Not (formula_at f))
  | each body low high => a_formula (All (formula_at body) (term_at low) (term_at high))
  end.

Fixpoint paired terms : assignment := match terms with Var v :: t :: rest => (v, t) :: paired rest | _ => nil end.
Fixpoint sides terms := match terms with t :: Num a :: Num b :: rest => (t, a, b) :: sides rest | _ => nil end.

Definition applied r (premises : list theorem) (formulas : list formula) (terms : list term) :=
  match r with
  | Assume => match formulas with [f] => assume f | _ => None end
  | Both => both premises
  | Part | Either => match premises, formulas with [a], [f] => weaken a f | _, _ => None end
  | Cases => match premises with split :: first :: others => cases split first others | _ => None end
  | Absurd => match premises, formulas with [a], [f] => absurd a f | _, _ => None end
  | Deny => match premises, formulas with [a], [f] => deny a f | _, _ => None end
  | Every => match premises, terms with [a], [Var v; low; high] => every a v low high | _, _ => None end
  | Pick => match premises, terms with [a; b; c], [k] => pick a b c k | _, _ => None end
  | Congruence => match terms with [a; b] => congruence premises a b | _ => None end
  | Product => product premises
  | Combine => match formulas with [Sign s goal] => combine premises s goal terms | _ => None end
  | Instance => match premises with a :: given => instance a given (paired terms) | _ => None end
  | Monotone =>
    match premises, terms with a :: b :: rest, [Var v; f; low; high] => monotone a b rest v f low high | _,
      _ => None end
  | Induction =>
    match premises, formulas, terms with [a; b; c], [f], [Var v; low; high] => induction a b c v f low high | _, _,
      _ => None end
  | Sum_empty => match premises, terms with [a], [Sum body low high] => sum_empty a body low high | _, _ => None end
  | Sum_last => match premises, terms with [a], [Sum body low high] => peel true a body low high | _, _ => None end
  | Sum_first => match premises, terms with [a], [Sum body low high] => peel false a body low high | _, _ => None end
  | Sum_termwise => match premises, terms with [a], [Var v; low; high] => sum_termwise a v low high | _, _ => None end
  | Enclose =>
    match formulas, terms with [Sign s t], Num (Zpos bits # _) :: box => enclose s t bits (sides box) | _, _ => None end
  end.

Lemma applied_valid r premises formulas terms th :
  applied r premises formulas terms = Some th -> Forall valid premises -> valid th.
Proof.
  destruct r; cbn [applied]; intros; succeeded;
    try (eapply cases_valid; [eassumption | eapply Forall_inv; eassumption | eapply Forall_inv_tail; eassumption]);
      itemised;
    eauto 2 using assume_valid, both_valid, weaken_valid, absurd_valid, deny_valid, every_valid, pick_valid,
      congruence_valid,
      product_valid, combine_valid, instance_valid, monotone_valid, induction_valid, sum_empty_valid, peel_valid,
      sum_termwise_valid, enclose_valid.
Qed.

Fixpoint folded {A B} (f : positive -> A -> B -> B) rows place state :=
  match rows with nil => state | row :: rest => folded f rest (Pos.succ place) (f place row state) end.

Section Table.
  Variable axioms : list theorem.

  (* A step that is refused leaves a gap. *)
  Definition with_step '((terms, formulas) : tables) place row theorems :=
    match match row with
          | axiom k => nth_error axioms (Z.to_nat (Uint63.to_Z k))
          | step r premises args => applied r (fetched theorems premises) (fetched formulas args) (fetched terms args)
          end with
    | Some th => PositiveMap.add place th theorems
    | None => theorems
    end.

  Definition theorems_of c :=
    let tables := folded with_row (concat (term_rows c)) 1 (PositiveMap.empty _, PositiveMap.empty _) in
    folded (with_step tables) (concat (step_rows c)) 1 (PositiveMap.empty _).

  Definition last_theorem c := PositiveMap.find (Pos.of_nat (length (concat (step_rows c)))) (theorems_of c).

  Context (axioms_valid : Forall valid axioms).
  Let all_valid theorems := forall k th, PositiveMap.find k theorems = Some th -> valid th.

  Lemma with_step_valid tables place row theorems :
    all_valid theorems -> all_valid (with_step tables place row theorems).
  Proof.
    intro earlier. destruct tables. unfold with_step.
    destruct (match row with axiom _ => _ | _ => _ end) as [new |] eqn:made; [| easy].
    intros k th. rewrite PositiveMapAdditionalFacts.gsspec.
    destruct PositiveMap.E.eq_dec; [intros [= <-] | apply earlier].
    destruct row; [eapply Forall_forall; eauto using nth_error_In |]. apply (applied_valid _ _ _ _ _ made). clear made.
    induction premises; cbn [fetched]; [easy |]. destruct PositiveMap.find eqn:?; eauto.
  Qed.

  Lemma last_theorem_valid c th : last_theorem c = Some th -> valid th.
  Proof.
    assert (steps : forall tables rows place start, all_valid start -> all_valid (folded (with_step tables) rows place
      start)).
    { induction rows; cbn [folded]; auto using with_step_valid. }
    apply steps. intros k ?. now rewrite PositiveMap.gempty.
  Qed.
End Table.

(* A statement, as written: with these values for some variables, the hypotheses imply the goal. *)
Record statement := Statement { witness : assignment; hypotheses : list formula; goal : formula }.

Fixpoint implying p given goal :=
  match given with nil => true_at p goal | f :: rest => true_at p f -> implying p rest goal end.
Definition stated s p := implying (assigned p (witness s)) (hypotheses s) (goal s).

Lemma implying_all p given goal : implying p given goal <-> (Forall (true_at p) given -> true_at p goal).
Proof. induction given; simpl; [intuition | rewrite Forall_cons_iff; tauto]. Qed.

Definition conjoined := fold_right And Top.
Lemma conjoined_holds p formulas : true_at p (conjoined formulas) <-> Forall (true_at p) formulas.
Proof. induction formulas; simpl; [intuition | rewrite Forall_cons_iff; tauto]. Qed.

(* The statement in the kernel's form. *)
Definition theorem_for s :=
  let in_core f := formula_at (map (fun '(v, t) => (v, core t)) (witness s)) (meaning f) in
  Sequent (map in_core (hypotheses s)) (in_core (goal s)).

Lemma theorem_for_valid s : valid (theorem_for s) <-> forall p, integral p -> stated s p.
Proof.
  assert (same : forall p f, true_at p (formula_at (map (fun '(v, t) => (v, core t)) (witness s)) (meaning f)) <->
                             true_at (assigned p (witness s)) f).
  { intros. rewrite holds_at, holds_meaning. replace (assigned p (map _ _)) with (assigned p (witness s)); [easy |].
    induction (witness s) as [| [] ? IH]; simpl; now rewrite ?IH, ?eval_core. }
  unfold valid, stated. cbn [theorem_for assumptions conclusion].
  setoid_rewrite implying_all. setoid_rewrite Forall_map. setoid_rewrite Forall_forall. now setoid_rewrite same.
Qed.

Definition gives a b :=
  follows enough_depth (conjoined (assumptions b)) (conjoined (assumptions a)) &&&
  (states a absurdity ||| follows enough_depth (conclusion a) (conclusion b)).

Lemma gives_valid a b : gives a b = true -> valid a -> valid b.
Proof.
  unfold gives. intros H sound p ? ?. destruct (follows _ (conjoined _) _) eqn:assumed; [| easy].
  assert (shown : true_at p (conclusion a))
    by (eapply sound, conjoined_holds, follows_holds, conjoined_holds; eassumption).
  destruct states eqn:absurd; [| eapply follows_holds; eassumption].
  apply alike_equal in absurd. rewrite absurd in shown. now destruct (no_absurdity p).
Qed.

Definition accepts axioms c s :=
  match last_theorem axioms c with Some th => gives th (theorem_for s) | None => false end.

Lemma accepted_is_true {axioms} c s :
  Forall valid axioms -> accepts axioms c s = true -> forall p, integral p -> stated s p.
Proof.
  unfold accepts. intros sound H. apply theorem_for_valid. succeeded.
  eapply gives_valid, last_theorem_valid; eassumption.
Qed.

Lemma axiom_is_valid th s : gives (theorem_for s) th = true -> (forall p, integral p -> stated s p) -> valid th.
Proof. intros H ?%theorem_for_valid. eauto using gives_valid. Qed.

(* Between a statement as data and the same statement in Coq's own notation, there is only unfolding. *)

Inductive value_of := Real (v : positive) (x : R) | Integer (v : positive) (n : Z).

Fixpoint point_of values : point :=
  match values with
  | nil => fun _ => 0
  | Real v x :: rest => moved (point_of rest) (xO v) x
  | Integer v n :: rest => moved (point_of rest) (xI v) n
  end.

Lemma point_is_integral values : integral (point_of values).
Proof. induction values as [| []]; [now exists 0%Z | easy | now apply integral_moved]. Qed.

Declare Reduction unfolded :=
  cbv [stated implying assigned witness hypotheses goal holds related eval of_unary of_binary numeral Qnum Qden nth
       point_of moved Pos.eqb].
Strategy expand [stated implying assigned holds related eval of_unary of_binary numeral point_of moved].

Ltac in_notation claim :=
  lazymatch claim with
  | stated ?s ?p => let s := eval red in s in eval unfolded in (stated s p)
  end.

Ltac replayed fact :=
  lazymatch type of fact with
  | forall _, _ => let x := fresh "x" in intro x; replayed (fact x)
  | ?claim =>
    let proved := in_notation claim in
    cbv zeta;
    lazymatch goal with
    | |- ?wanted =>
      tryif constr_eq wanted proved
      then exact_no_check fact else fail "the certificate proves another statement:" proved
    end
  end.

Ltac restated_from fact :=
  let p := fresh "p" in let integers := fresh "integers" in
  intros p integers;
  lazymatch goal with |- ?claim => let claim := in_notation claim in change claim end;
  repeat match goal with |- context [p (xI ?v)] => destruct (integers v) as [? ->] end;
  apply fact.

(* Replacing variables and indices. *)

From Coq Require Import FunctionalExtensionality.
From Bounds Require Export Syntax.

Section Leaves.
  (* What becomes of a variable or an index that stands under so many binders. *)
  Variable leaf : nat -> term -> term.

  Fixpoint in_term depth t :=
    match t with
    | Num _ | Pi => t
    | Var _ | Index _ => leaf depth t
    | Un f a => Un f (in_term depth a)
    | Bin f a b => Bin f (in_term depth a) (in_term depth b)
    | Sum body low high => Sum (in_term (S depth) body) (in_term depth low) (in_term depth high)
    end.

  Fixpoint in_formula depth f :=
    match f with
    | Top | Bottom => f
    | Sign s t => Sign s (in_term depth t)
    | And f g => And (in_formula depth f) (in_formula depth g)
    | Or f g => Or (in_formula depth f) (in_formula depth g)
    | Not f => Not (in_formula depth f)
    | All body low high => All (in_formula (S depth) body) (in_term depth low) (in_term depth high)
    | Rel r a b => Rel r (in_term depth a) (in_term depth b)
    | Whole t => Whole (in_term depth t)
    end.

  (* The new leaves mean at q and outer' what the old ones meant at p and outer. *)
  Definition simulates q outer' (p : point) outer := forall inner,
    (forall v, eval q (inner ++ outer') (leaf (length inner) (Var v)) = p v) /\
    (forall k, eval q (inner ++ outer') (leaf (length inner) (Index k)) = nth k (inner ++ outer) 0%Z).

  Context {q outer' p outer} (leaves : simulates q outer' p outer).

  Lemma eval_inside t : forall inner, eval q (inner ++ outer') (in_term (length inner) t) = eval p (inner ++ outer) t.
  Proof.
    induction t; intro inner; simpl; try apply leaves; try congruence.
    rewrite IHt2, IHt3. apply sum_equal. intros i _. apply (IHt1 (i :: inner)).
  Qed.

  Lemma holds_inside f : forall inner,
    holds q (inner ++ outer') (in_formula (length inner) f) <-> holds p (inner ++ outer) f.
  Proof.
    induction f; intro inner; simpl; rewrite ?eval_inside, ?IHf1, ?IHf2, ?IHf; try tauto.
    split; intros each i inside; apply (IHf (i :: inner)); now apply each.
  Qed.

  Lemma eval_in t : eval q outer' (in_term 0 t) = eval p outer t. Proof. apply (eval_inside t []). Qed.
  Lemma holds_in f : holds q outer' (in_formula 0 f) <-> holds p outer f. Proof. apply (holds_inside f []). Qed.
End Leaves.

(* An index without a binder means 0. The kernel refuses such terms, so for a certificate this changes nothing. *)
Definition bound depth t := match t with Index k => if k <? depth then t else integer 0 | _ => t end.

Lemma eval_bound p inner outer k : eval p (inner ++ outer) (bound (length inner) (Index k)) = nth k (inner ++ []) 0%Z.
Proof.
  rewrite app_nil_r. simpl.
  destruct (Nat.ltb_spec k (length inner)); simpl; now rewrite ?app_nth1, ?nth_overflow by easy.
Qed.

Definition closed := in_term bound 0.

Lemma eval_closed p s t : eval p s (closed t) = eval p [] t.
Proof. apply eval_in. split; [easy | apply eval_bound]. Qed.

Definition assignment := list (positive * term).

Fixpoint assigned (p : point) (values : assignment) : point :=
  match values with [] => p | (v, t) :: rest => moved (assigned p rest) v (eval p [] t) end.

Fixpoint looked_up (values : assignment) w :=
  match values with [] => Var w | (v, t) :: rest => if Pos.eqb w v then t else looked_up rest w end.

Definition putting (values : assignment) :=
  let values := map (fun '(v, t) => (v, closed t)) values in
  fun (_ : nat) t => match t with Var w => looked_up values w | _ => t end.

Lemma putting_simulates p values : simulates (putting values) p [] (assigned p values) [].
Proof.
  split; [| easy]. intro w. unfold putting. induction values as [| [v t] rest IH]; simpl; [easy |].
  unfold moved. destruct Pos.eqb; auto using eval_closed.
Qed.

Definition term_at values := in_term (putting values) 0.
Definition formula_at values := in_formula (putting values) 0.

Lemma eval_at p values t : eval p [] (term_at values t) = eval (assigned p values) [] t.
Proof. apply eval_in, putting_simulates. Qed.

Lemma holds_at p values f : holds p [] (formula_at values f) <-> holds (assigned p values) [] f.
Proof. apply holds_in, putting_simulates. Qed.

Lemma moved_twice p v x y : moved (moved p v x) v y = moved p v y.
Proof. extensionality w. unfold moved. now destruct Pos.eqb. Qed.

Lemma moved_here p v x : moved p v x v = x.
Proof. unfold moved. now rewrite Pos.eqb_refl. Qed.

Definition free_of v t := same (term_at [(v, integer 0)] t) t.
Definition silent_on v f := alike (formula_at [(v, integer 0)] f) f.

Lemma eval_free {v t} p x : free_of v t = true -> eval (moved p v x) [] t = eval p [] t.
Proof. intros <-%same_equal. rewrite !eval_at. simpl. now rewrite moved_twice. Qed.

Lemma holds_silent {v f} p x : silent_on v f = true -> holds p [] f -> holds (moved p v x) [] f.
Proof. intros <-%alike_equal. rewrite !holds_at. simpl. now rewrite moved_twice. Qed.

(* Make a variable the index of a binder that is yet to be put around, and the other way round. *)

Definition binding v depth t := match t with Var w => if Pos.eqb w v then Index depth else t | _ => bound depth t end.

Lemma binding_simulates p v (i : Z) : simulates (binding v) p [i] (moved p v i) [].
Proof.
  split; [| apply eval_bound]. intro w. unfold binding, moved. destruct Pos.eqb; simpl; now rewrite ?nth_middle.
Qed.

Definition indexing value :=
  let value := closed value in
  fun depth t => match t with Index k => if k =? depth then value else bound depth t | _ => t end.

Lemma indexing_simulates {p value} {i : Z} : eval p [] value = i -> simulates (indexing value) p [] p [i].
Proof.
  split; [easy |]. intro k. unfold indexing. destruct (Nat.eqb_spec k (length inner)) as [-> | ?].
  - now rewrite eval_closed, nth_middle.
  - rewrite eval_bound. destruct (lt_dec k (length inner)); [now rewrite !app_nth1 |].
    rewrite !nth_overflow; rewrite ?app_length; simpl; easy || lia.
Qed.

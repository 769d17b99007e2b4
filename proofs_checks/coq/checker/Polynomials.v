(* Multiplying out, in the normal form of Coq's own ring tactic. *)

From Coq.micromega Require Import EnvRing.
From Bignums Require Export BigQ.
From Bounds Require Export Syntax.

Definition real (c : bigQ) := Q2R (BigQ.to_Q c).

Lemma real_of q : real (BigQ.of_Q q) = numeral q.
Proof. rewrite numeral_value. apply Qeq_eqR, BigQ.spec_of_Q. Qed.
Lemma real_0 : real BigQ.zero = 0. Proof. exact (real_of 0). Qed.
Lemma real_1 : real BigQ.one = 1. Proof. exact (real_of 1). Qed.
Lemma real_add c d : real (BigQ.add_norm c d) = real c + real d.
Proof. unfold real. rewrite <- Q2R_plus. apply Qeq_eqR, BigQ.spec_add_norm. Qed.
Lemma real_mul c d : real (BigQ.mul_norm c d) = real c * real d.
Proof. unfold real. rewrite <- Q2R_mult. apply Qeq_eqR, BigQ.spec_mul_norm. Qed.
Lemma real_opp c : real (BigQ.opp c) = - real c.
Proof. unfold real. rewrite <- Q2R_opp. apply Qeq_eqR, BigQ.spec_opp. Qed.

Definition exact_sign c := match BigQ.compare c BigQ.zero with Gt => Some Positive | Eq => Some Zero | Lt => None end.

Lemma exact_sign_holds {c s} : exact_sign c = Some s -> signed s (real c).
Proof.
  unfold exact_sign. rewrite BigQ.spec_compare. intro. succeeded; simpl; rewrite <- real_0.
  - now apply Qeq_eqR, Qeq_alt.
  - now apply Qlt_Rlt, Qgt_alt.
Qed.

Lemma coefficients : ring_morph 0 1 Rplus Rmult Rminus Ropp eq BigQ.zero BigQ.one
  BigQ.add_norm BigQ.mul_norm (fun c d => BigQ.add_norm c (BigQ.opp d)) BigQ.opp BigQ.eq_bool real.
Proof.
  split; intros; auto using real_0, real_1, real_add, real_mul, real_opp.
  - now rewrite real_add, real_opp.
  - apply Qeq_eqR, Qeq_bool_eq. now rewrite <- BigQ.spec_eq_bool.
Qed.

Definition plus := Padd BigQ.zero BigQ.add_norm BigQ.eq_bool.
Definition times := Pmul BigQ.zero BigQ.one BigQ.add_norm BigQ.mul_norm BigQ.eq_bool.
Definition value := Pphi Rplus Rmult real.

Definition reals := Rth_ARth (Eqsth R) (Eq_ext Rplus Rmult Ropp) RTheory.
Lemma value_plus l P Q : value l (plus P Q) = value l P + value l Q.
Proof. apply (Padd_ok (Eqsth R) (Eq_ext _ _ _) reals coefficients). Qed.
Lemma value_times l P Q : value l (times P Q) = value l P * value l Q.
Proof. apply (Pmul_ok (Eqsth R) (Eq_ext _ _ _) reals coefficients). Qed.

Fixpoint raised P (n : positive) :=
  match n with
  | xH => P
  | xO n => let Q := raised P n in times Q Q
  | xI n => let Q := raised P n in times (times Q Q) P
  end.

Lemma value_raised l P n : value l (raised P n) = value l P ^ Pos.to_nat n.
Proof.
  induction n; cbn [raised]; rewrite ?value_times, ?IHn, ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO, ?Pos2Nat.inj_1; simpl;
    rewrite ?pow_add; simpl; ring.
Qed.

Fixpoint is_monomial (P : Pol bigQ) :=
  match P with
  | Pc _ => true
  | Pinj _ P => is_monomial P
  | PX P _ (Pc c) => BigQ.eq_bool c BigQ.zero &&& is_monomial P
  | _ => false
  end.

Fixpoint place t atoms :=
  match atoms with [] => None | a :: rest => if same t a then Some O else option_map S (place t rest) end.

Lemma place_finds t atoms : forall k, place t atoms = Some k -> nth k atoms t = t /\ (k < length atoms)%nat.
Proof.
  induction atoms as [| a rest IH]; simpl; unfold option_map; intros; [easy |]. equated; [split; [easy | lia] |].
  destruct (IH _ eq_refl). split; [easy | lia].
Qed.

Definition including t atoms := match place t atoms with Some _ => atoms | None => t :: atoms end.

(* As in the kernel, a high power is an atom unless its base is a monomial. *)
Fixpoint atoms_of t atoms :=
  match t with
  | Num _ => atoms
  | Un Same a => atoms_of a atoms
  | Bin (Add | Mul) a b => atoms_of b (atoms_of a atoms)
  | Bin Pow a b =>
    match natural b with
    | Some n => atoms_of a (if (n <=? 64)%N then atoms else including t atoms)
    | None => including t atoms
    end
  | _ => including t atoms
  end.

Section Atoms.
  Variable atoms : list term.

  Definition atom t := option_map (fun k => mk_X BigQ.zero BigQ.one (Pos.of_succ_nat k)) (place t atoms).
  Definition both_of (f : Pol bigQ -> Pol bigQ -> Pol bigQ) P Q :=
    match P, Q with Some P, Some Q => Some (f P Q) | _, _ => None end.

  Fixpoint polynomial t :=
    match t with
    | Num q => Some (Pc (BigQ.of_Q q))
    | Un Same a => polynomial a
    | Bin Add a b => both_of plus (polynomial a) (polynomial b)
    | Bin Mul a b => both_of times (polynomial a) (polynomial b)
    | Bin Pow a b =>
      match natural b with
      | Some N0 => Some (Pc BigQ.one)
      | Some (Npos n) =>
        match polynomial a with
        | Some P => if (n <=? if is_monomial P then 10000 else 64)%positive then Some (raised P n) else atom t
        | None => None
        end
      | None => atom t
      end
    | _ => atom t
    end.

  Variable p : point.
  Definition atom_values j := eval p [] (nth (pred (Pos.to_nat j)) atoms Pi).

  Lemma value_atom t P : atom t = Some P -> value atom_values P = eval p [] t.
  Proof.
    unfold atom, option_map, value. intro. succeeded. edestruct place_finds as [<- ?]; [eassumption |].
    rewrite <- (mkX_ok (Eqsth R) (Eq_ext _ _ _) reals coefficients).
    unfold Env.nth, atom_values. rewrite SuccNat2Pos.pred_id. f_equal. now apply nth_indep.
  Qed.

  Lemma value_polynomial t : forall P, polynomial t = Some P -> value atom_values P = eval p [] t.
  Proof.
    induction t; cbn [polynomial]; unfold both_of; intros; succeeded; auto using value_atom; try apply real_of;
      cbn [eval of_binary of_unary]; try erewrite power_natural by eassumption;
      rewrite ?value_plus, ?value_times, ?value_raised; rewrite ?IHt1, ?IHt2 by easy; auto using real_1.
  Qed.
End Atoms.

(* The sign of the number that a term multiplies out to, if it does and that is not negative. *)
Definition constant_sign t := match polynomial (atoms_of t []) t with Some (Pc c) => exact_sign c | _ => None end.

Lemma constant_sign_holds {t s} p : constant_sign t = Some s -> signed s (eval p [] t).
Proof.
  unfold constant_sign. intro. succeeded. erewrite <- value_polynomial by eassumption. now apply exact_sign_holds.
Qed.
